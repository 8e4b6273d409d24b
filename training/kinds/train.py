"""Rebuilds memory/kinds/tokenizer.json and memory/kinds/weights.safetensors."""

import argparse
import pickle
import random
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.numpy import save

from memory.kinds import Kind
from memory.kinds.network import TOKENIZER, WEIGHTS
from training.kinds.examples import Example, joined, vary, written
from training.kinds.fitting import fit, loss, predict
from training.kinds.outside import public, unreadable
from training.kinds.student import Student
from training.kinds.teacher import label, train_teacher
from training.kinds.vocabulary import build_tokenizer, first_vectors

EPOCHS = 8
FINISHING_EPOCHS = 3
TAUGHT_SHARE = 0.5  # Of the teacher's examples, in each epoch.
T = TypeVar("T")


def cached(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def train_student(
    student: Student, examples: list[Example], taught: list[Example], rng: random.Random
) -> None:
    foreign, epochs = unreadable(4000, rng), []
    for _ in range(EPOCHS):
        epoch = (
            examples + joined(examples, len(examples) // 8, rng) + rng.sample(foreign, len(examples) // 12)
        )
        epoch += rng.sample(taught, int(TAUGHT_SHARE * len(taught)))
        epochs.append([vary(example, rng) for example in epoch])
    fit(student, torch.optim.AdamW(student.parameters(), lr=3e-3, weight_decay=0.1, fused=True), epochs, 64)


def finish(student: Student, examples: list[Example], taught: list[Example], rng: random.Random) -> None:
    """Queries, and requests that disclose something, are few and the teacher is weakest on them: repeat them."""
    scarce = [example for example in examples if example.kinds is None or 0 < example.kinds[Kind.REQUEST] < 1]
    sentences = [example for example in taught if example.kinds is not None]
    foreign, epochs = unreadable(4000, rng), []
    for _ in range(FINISHING_EPOCHS):
        epoch = examples + 2 * scarce + joined(examples, len(examples) // 6, rng)
        epoch += rng.sample(foreign, len(examples) // 16) + rng.sample(sentences, len(examples) // 3)
        epochs.append([vary(example, rng) for example in epoch])
    student.projection.requires_grad_(False)
    student.own.requires_grad_(False)
    fit(student, torch.optim.AdamW(student.parameters(), lr=1e-3, weight_decay=0.1, fused=True), epochs, 64)


@torch.no_grad()
def calibrate(student: Student, examples: list[Example]) -> None:
    """Scales each head by the factor that fits these examples best."""
    kinds, intents = predict(student, [example.text for example in examples])
    factors = torch.linspace(0.5, 1.5, 21).tolist()
    best = {
        student.kinds: min(factors, key=lambda factor: loss(kinds * factor, intents, examples)),
        student.intents: min(factors, key=lambda factor: loss(kinds, intents * factor, examples)),
    }
    for head, factor in best.items():
        head.weight *= factor
        head.bias *= factor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="the folder of the public sets")
    parser.add_argument(
        "cache", type=Path, help="a folder for the slow steps' results; empty it to redo them"
    )
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)

    build_tokenizer().save(str(TOKENIZER), pretty=False)
    examples = written() + public(options.suite)
    vectors = cached(options.cache / "vectors", first_vectors)
    teacher = cached(options.cache / "teacher", lambda: train_teacher(examples, random.Random(1)))
    taught = cached(
        options.cache / "taught", lambda: label(teacher, written(), options.suite, random.Random(2))
    )
    student = Student(vectors, [example.text for example in examples + taught])
    train_student(student, examples, taught, random.Random(3))
    finish(student, examples, taught, random.Random(4))
    calibrate(student, written("calibration*"))
    WEIGHTS.write_bytes(save(student.arrays()))


if __name__ == "__main__":
    main()
