"""The model-labelled examples, and the ways in which they are varied."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from memory.kinds import Intent, Kind

HERE = Path(__file__).parent
OPENERS = [
    "By the way, ",
    "Also, ",
    "Oh, and ",
    "Actually, ",
    "Well, ",
    "So ",
    "Honestly, ",
    "FYI ",
    "Just so you know, ",
    "Okay, ",
    "Yeah, ",
    "Hi, ",
    "And ",
    "Thanks, ",
    "But ",
    "btw ",
    "Anyway, ",
    "Sorry, ",
    "One more thing: ",
    "Note: ",
    "For the record, ",
    "Hmm, ",
    "Right, ",
    "Hey, ",
    "No, ",
    "Yes, ",
    "- ",
]
CLOSERS = (
    ", thanks.",
    " lol",
    ", by the way.",
    ", though.",
    "!",
    "...",
    " :)",
    ", okay?",
    " tbh",
    ", thank you!",
)
LONG_FORMS = {"I'm": "I am", "don't": "do not", "can't": "cannot", "I've": "I have", "I'd": "I would"}


@dataclass(frozen=True)
class Example:
    """It has a target for one head, and None for the other."""

    text: str
    kinds: np.ndarray | None = None
    intents: np.ndarray | None = None


def shares(names: list[str]) -> np.ndarray:
    """The kinds that are named share the weight. One that is named twice gets twice as much."""
    return np.bincount([Kind[name] for name in names], minlength=len(Kind)).astype(np.float32) / len(names)


def flags(names: list[str]) -> np.ndarray:
    return np.bincount([Intent[name] for name in names if name != "NONE"], minlength=len(Intent)).astype(
        np.float32
    )


def labelled(path: Path) -> list[tuple[str, list[str]]]:
    """A line such as "# REQUEST FACT" labels the lines below it."""
    found, names = [], []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            names = line.split()[1:]
        elif line:
            found.append((line, names))
    return found


def written(pattern: str = "[0-9]*") -> list[Example]:
    """Files whose names start with a digit are trained on. The others are held out."""

    def lines(folder: str) -> list[tuple[str, list[str]]]:
        return [line for path in sorted((HERE / folder).glob(pattern)) for line in labelled(path)]

    return [Example(text, kinds=shares(names)) for text, names in lines("sentences")] + [
        Example(text, intents=flags(names)) for text, names in lines("queries")
    ]


def vary(example: Example, rng: random.Random) -> Example:
    """The same thing as another person might type it."""
    text = example.text
    if rng.random() < 0.3:
        for short, long in LONG_FORMS.items():
            text = text.replace(short, long) if short in text else text.replace(long, short)
    if rng.random() < 0.15:
        text = rng.choice(OPENERS) + text
    if rng.random() < 0.06:
        text = text.rstrip(".!") + rng.choice(CLOSERS)
    if rng.random() < 0.25:
        text = text.rstrip(".!?")
    elif text[-1].isalnum() and rng.random() < 0.4:
        text += "."
    if rng.random() < 0.1:
        text = text.replace("'", "").replace(",", "")
    if rng.random() < 0.06 and len(text) > 20:
        at = rng.randrange(len(text) - 1)
        text = text[:at] + text[at + 1] + rng.choice(["", text[at]]) + text[at + 2 :]
    return replace(example, text=text)


def joined(examples: list[Example], count: int, rng: random.Random) -> list[Example]:
    """Two sentences typed as one. Filler beside content counts for nothing, and a request keeps what it discloses."""
    sentences = [example for example in examples if example.kinds is not None]
    filler = [example for example in sentences if example.kinds[Kind.FILLER] == 1 and len(example.text) < 45]
    requests = [example for example in sentences if example.kinds[Kind.REQUEST] == 1]
    told = [
        example for example in sentences if example.kinds[[Kind.CONSTRAINT, Kind.FACT, Kind.EVENT]].sum() == 1
    ]
    made = []
    for _ in range(count):
        if rng.random() < 0.6:
            pair = [rng.choice(filler), rng.choice(sentences)]
            target = pair[1].kinds
        else:
            pair = [rng.choice(told), rng.choice(requests)]
            target = (pair[0].kinds + pair[1].kinds) / 2
        first, second = pair if rng.random() < 0.75 else pair[::-1]
        made.append(
            Example(first.text.rstrip(".!,:") + rng.choice([", ", " - ", " ", ". "]) + second.text, target)
        )
    return made


def spliced(examples: list[Example], count: int, rng: random.Random) -> list[str]:
    """The start of one example with the end of another, cut at a word that both have. The teacher labels them."""
    endings: dict[str, list[list[str]]] = {}
    sentences = [example.text.split() for example in examples]
    for words in sentences:
        for at in range(1, len(words) - 1):
            endings.setdefault(words[at], []).append(words[at:])
    cuts = [
        (words, at) for words in sentences for at in range(1, len(words) - 1) if len(endings[words[at]]) > 2
    ]
    return [" ".join(words[:at] + rng.choice(endings[words[at]])) for words, at in rng.sample(cuts, count)]
