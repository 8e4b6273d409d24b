"""The training loop that teacher and student share."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from memory.kinds import Intent, Kind
from memory.kinds.network import pieces
from training.kinds.examples import Example

WARM_UP = 0.08
INTENT_WEIGHT = 0.5  # Of each intent's loss, against that of a sentence's kind.


def batches(texts: list[str], size: int, rng: random.Random) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Places in `texts`, and their padded pieces. Texts of about the same length go together."""
    rows = [pieces(text) for text in texts]
    order = sorted(range(len(rows)), key=lambda at: len(rows[at]) + 3 * rng.random())
    groups = [order[start : start + size] for start in range(0, len(order), size)]
    for group in rng.sample(groups, len(groups)):
        width = max(len(rows[at]) for at in group)
        yield group, torch.tensor([rows[at] + [0] * (width - len(rows[at])) for at in group])


def loss(kinds: torch.Tensor, intents: torch.Tensor, examples: list[Example]) -> torch.Tensor:
    is_query = torch.tensor([example.kinds is None for example in examples])
    kind_targets = np.array([e.kinds for e in examples if e.kinds is not None], np.float32).reshape(
        -1, len(Kind)
    )
    intent_targets = np.array([e.intents for e in examples if e.kinds is None], np.float32).reshape(
        -1, len(Intent)
    )
    of_kinds = functional.cross_entropy(kinds[~is_query], torch.tensor(kind_targets), reduction="sum")
    of_intents = functional.binary_cross_entropy_with_logits(
        intents[is_query], torch.tensor(intent_targets), reduction="sum"
    )
    return (of_kinds + INTENT_WEIGHT * of_intents) / len(examples)


def fit(
    model: torch.nn.Module, optimizer: torch.optim.Optimizer, epochs: list[list[Example]], size: int
) -> None:
    rng, steps = random.Random(0), sum(-(-len(epoch) // size) for epoch in epochs)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * steps), (1 - step / steps) / (1 - WARM_UP))
    )
    model.train()
    for number, epoch in enumerate(epochs, 1):
        losses = []
        for group, ids in batches([example.text for example in epoch], size, rng):
            error = loss(*model(ids), [epoch[at] for at in group])
            optimizer.zero_grad()
            error.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            losses.append(error.item())
        print(f"{type(model).__name__}, epoch {number}: loss {np.mean(losses):.3f}", flush=True)
    model.eval()


@torch.no_grad()
def predict(model: torch.nn.Module, texts: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
    """The logits of the kinds and of the intents."""
    kinds, intents = torch.empty(len(texts), len(Kind)), torch.empty(len(texts), len(Intent))
    for group, ids in batches(texts, 64, random.Random(0)):
        kinds[group], intents[group] = model(ids)
    return kinds, intents
