"""Text from elsewhere: public conversations, and text that the network is not meant to read."""

import base64
import gettext
import gzip
import hashlib
import json
import random
from functools import cache
from pathlib import Path

import django

from memory.text.sentences import sentences
from training.kinds.examples import HERE, Example, flags, labelled, shares

SETS = ("longmemeval", "realmem", "memora", "factconsolidation")  # Their licences allow fitting.
MAX_LENGTH = 260


@cache
def conversations(folder: Path, name: str) -> dict[str, list[str]]:
    """A set's distinct texts, shuffled, under "user", "assistant", "none" (no role) and "question"."""
    found: dict[str, set[str]] = {"user": set(), "assistant": set(), "none": set(), "question": set()}
    with gzip.open(folder / f"{name}.jsonl.gz") as lines:
        for bank in map(json.loads, lines):
            found["question"].update(question["question"] for question in bank["questions"])
            for turn in (turn for session in bank["sessions"] for turn in session["turns"]):
                said = (sentence.strip() for sentence in sentences(turn["text"]))
                found[turn["role"] or "none"].update(text for text in said if 0 < len(text) <= MAX_LENGTH)
    return {role: random.Random(0).sample(sorted(texts), len(texts)) for role, texts in found.items()}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def public(folder: Path, pattern: str = "[0-9]*") -> list[Example]:
    """Model-labelled sentences of the public sets. The files in public/ name them by digest, and hold no text."""
    texts = {
        digest(text): text for name in SETS for said in conversations(folder, name).values() for text in said
    }
    return [
        Example(texts[key], kinds=shares(names))
        for path in sorted((HERE / "public").glob(pattern))
        for line, names in labelled(path)
        for key in line.split()
    ]


def unreadable(count: int, rng: random.Random) -> list[Example]:
    """Django's own translations into other languages with Latin letters, and encoded bytes."""
    texts = set()
    for path in sorted(Path(django.__file__).parent.glob("**/locale/*/LC_MESSAGES/django.mo")):
        if not path.parts[-3].startswith("en"):
            with path.open("rb") as file:
                catalog = gettext.GNUTranslations(file)._catalog
            texts.update(
                text for key, text in catalog.items() if key and key != text and is_latin_prose(text)
            )
    chosen = rng.sample(sorted(texts), count)
    for encode in (base64.b64encode, base64.b16encode):
        chosen += [encode(rng.randbytes(rng.randint(4, 40))).decode() for _ in range(count // 16)]
    return [
        Example(text, kinds=shares(["STATEMENT"])) if number % 8 else Example(text, intents=flags([]))
        for number, text in enumerate(chosen)
    ]


def is_latin_prose(text: str) -> bool:
    return 8 < len(text) < 70 and "%" not in text and sum(map(str.isascii, text)) > 0.7 * len(text)
