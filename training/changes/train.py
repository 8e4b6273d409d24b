"""Rebuilds consolidation/changes/adapter.safetensors, in about 15 minutes of one core.

    python -m training.changes.train SUITE

It needs torch, safetensors, tokenizers and huggingface-hub. SUITE is a folder with factconsolidation, longmemeval,
memora and realmem as .jsonl.gz, in the form that benchmarks/chats.py describes.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training.changes import examples
from training.changes.examples import BOTH_HOLD, REPLACES, SAME, TAKES_BACK, Pair
from training.changes.network import Network

ADAPTER = Path(__file__).parents[2] / "consolidation/changes/adapter.safetensors"
EPOCHS = 3
BATCH = 16
LEARNING_RATE = 1.2e-3
# How many of each kind an epoch draws, beside all the written pairs and the changes in public chats.
DERIVED, UNRELATED, CONFLICTS, CHATS = 1000, 80, 260, 800


def epochs(suite: Path, chance: random.Random) -> Iterator[list[Pair]]:
    written = examples.written("train-*")
    derived = [pair for group in examples.groups("train-*") for pair in examples.derived(group)]
    conflicts, chats = list(examples.conflicts(suite)), examples.from_chats(suite)
    changes = [pair for pair in chats if pair.verdict != BOTH_HOLD]
    holding = [pair for pair in chats if pair.verdict == BOTH_HOLD]
    while True:
        unrelated = [
            Pair(chance.choice(written).old, chance.choice(written).new, BOTH_HOLD) for _ in range(UNRELATED)
        ]
        own = [*written, *chance.sample(derived, DERIVED), *unrelated]
        public = [
            *chance.sample(conflicts, CONFLICTS),
            *changes * 2,
            *chance.sample(holding, min(CHATS, len(holding))),
        ]
        yield [*(examples.varied(pair, written, chance) for pair in own), *public]


def second_pass(epoch: list[Pair], chance: random.Random) -> list[Pair]:
    """Pairs of the sorts that the first pass gets wrong, among half an epoch so that the rest is not forgotten."""
    written = examples.written("second")
    derived = [pair for group in examples.groups("second") for pair in examples.derived(group)]
    varied = [examples.varied(pair, written, chance) for pair in (*written, *derived)]
    return [*written, *varied, *chance.sample(epoch, len(epoch) // 2)]


def batches(pairs: list[Pair], chance: random.Random) -> list[list[Pair]]:
    """Of about equal lengths, so that little is padding."""
    pairs = sorted(pairs, key=lambda pair: len(pair.old + pair.new) * chance.uniform(0.9, 1.1))
    found = [pairs[start : start + BATCH] for start in range(0, len(pairs), BATCH)]
    return chance.sample(found, len(found))


def loss(logits: Tensor, pairs: list[Pair]) -> Tensor:
    """Whether there is a change matters more than which kind it is."""
    verdicts = torch.tensor([pair.verdict for pair in pairs])
    coarse = torch.stack(
        [logits[:, SAME], logits[:, [REPLACES, TAKES_BACK]].logsumexp(1), logits[:, BOTH_HOLD]], 1
    )
    fine = functional.cross_entropy(logits, verdicts, label_smoothing=0.01)
    return (fine + functional.cross_entropy(coarse, torch.tensor([0, 1, 1, 2])[verdicts])) / 2


@torch.no_grad()
def predict(network: Network, pairs: list[Pair]) -> Tensor:
    starts = range(0, len(pairs), BATCH)
    return torch.cat([network([pair[:2] for pair in pairs[start : start + BATCH]]) for start in starts])


def fit(network: Network, plan: list[list[Pair]], rate: float, output: Path) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), rate)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, len(plan), pct_start=0.08, anneal_strategy="linear", cycle_momentum=False
    )
    for batch in plan:
        optimizer.zero_grad()
        loss(network([pair[:2] for pair in batch]), batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
    tuning = examples.written("tune")
    logits = predict(network, tuning)
    right = (logits.argmax(1) == torch.tensor([pair.verdict for pair in tuning])).float().mean()
    temperature = min((step / 20 for step in range(10, 60)), key=lambda value: loss(logits / value, tuning))
    print(
        f"{right:.1%} right, with a loss of {loss(logits / temperature, tuning):.3f} at temperature {temperature}"
    )
    network.save(output, temperature)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--output", type=Path, default=ADAPTER)
    parser.add_argument(
        "--resume", action="store_true", help="only the second pass, from the output as it is"
    )
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    chance, network = random.Random(0), Network()
    drawn = epochs(options.suite, chance)
    plan = [batch for _ in range(EPOCHS) for batch in batches(next(drawn), chance)]
    if not options.resume:
        fit(network, plan, LEARNING_RATE, options.output)
    network.load(options.output)
    fit(network, batches(second_pass(next(drawn), chance), chance), LEARNING_RATE / 2, options.output)


if __name__ == "__main__":
    main()
