"""MiniLM, fine-tuned on the examples. It labels public conversations for the student to learn from."""

import random
from pathlib import Path

import numpy as np
import torch
from torch import nn

from memory.kinds import Intent, Kind
from training.kinds.examples import Example, joined, spliced, vary
from training.kinds.fitting import fit, predict
from training.kinds.outside import SETS, conversations, public
from training.kinds.vocabulary import minilm

EPOCHS = 4
FROZEN_LAYERS = 1
# How many texts of each set are labelled. The rest of each stay unseen, for reading the mistakes.
SAMPLE = {"user": 3600, "assistant": 1400, "none": 200, "question": 250}
USERS_QUERIES = 2000
SPLICED = 7000
# Who spoke is a weak label: these kinds are unlikely from this role.
UNLIKELY = {
    "assistant": [Kind.CONSTRAINT, Kind.FACT, Kind.INSTRUCTION, Kind.EVENT],
    "user": [Kind.ADVICE, Kind.DENIAL],
    "none": [kind for kind in Kind if kind != Kind.STATEMENT],
}
DISCOUNT = {"assistant": 0.05, "user": 0.3, "none": 0.02}


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = minilm()
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.heads = nn.Linear(self.encoder.config.hidden_size, len(Kind) + len(Intent))
        for module in self.modules():  # So short a training does not overfit, and dropout is slow.
            if isinstance(module, nn.Dropout):
                module.p = 0

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        real = ids != 0
        states = self.encoder(ids, attention_mask=real).last_hidden_state
        return self.heads((states * real[..., None]).sum(1) / real.sum(1, keepdim=True)).split(len(Kind), 1)


def train_teacher(examples: list[Example], rng: random.Random) -> Teacher:
    teacher = Teacher()
    groups = [
        {"params": teacher.encoder.parameters(), "lr": 2e-4},
        {"params": teacher.heads.parameters(), "lr": 4e-3},
    ]
    epochs = [
        [vary(example, rng) for example in examples] + joined(examples, 150, rng) for _ in range(EPOCHS)
    ]
    fit(teacher, torch.optim.AdamW(groups, fused=True), epochs, 24)
    return teacher


def label(teacher: Teacher, examples: list[Example], suite: Path, rng: random.Random) -> list[Example]:
    known = {example.text for example in examples + public(suite, "*")}
    said = [
        (role, text)
        for name in SETS
        for role, texts in conversations(suite, name).items()
        for text in texts[: SAMPLE[role]]
        if text not in known
    ]
    # Public chats hold few constraints, instructions or queries, so more are made from the examples.
    rare = [
        e for e in examples if e.kinds is not None and e.kinds[[*UNLIKELY["assistant"], Kind.REQUEST]].any()
    ]
    queries = [example for example in examples if example.kinds is None]
    said += [("spliced", text) for text in spliced(rare, SPLICED, rng)]
    said += [("question", text) for text in spliced(queries, SPLICED // 4, rng)]
    quick = torch.ao.quantization.quantize_dynamic(teacher, {"encoder.encoder"})
    kinds, intents = predict(quick, [text for _, text in said])
    labelled, asked = [], []
    for (role, text), kind, intent in zip(
        said, kinds.softmax(1).numpy(), intents.sigmoid().numpy(), strict=True
    ):
        if role == "question":
            labelled.append(Example(text, intents=intent))
            continue
        kind = kind * np.where(np.isin(list(Kind), UNLIKELY.get(role, [])), DISCOUNT.get(role, 1), 1)
        labelled.append(Example(text, kinds=kind / kind.sum()))
        if role == "user":
            asked.append(Example(text, intents=intent))
    return labelled + rng.sample(asked, USERS_QUERIES)
