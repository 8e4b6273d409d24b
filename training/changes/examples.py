"""Labelled pairs of statements: those written for this project, more that follow from them, and public ones.

In `pairs/`, a heading names a topic and an invented writer. Each group is an earlier statement, perhaps with a
question that it answers, and then later statements, each behind the mark of its verdict. All are model-written
and model-labelled. `tune.txt` and `test.txt` share no heading with the training files or with each other.
"""

import gzip
import hashlib
import json
import random
import re
from collections.abc import Iterator
from itertools import pairwise, permutations, takewhile
from pathlib import Path
from typing import NamedTuple

from memory.text.sentences import sentences

HERE = Path(__file__).parent
MARKS = "=>-+"
SAME, REPLACES, TAKES_BACK, BOTH_HOLD = range(4)
BEFORE_VALUE = {"by", "of", "to", "in", "at", "for", "is"}
# What people put around a statement. It changes no verdict.
LEADS = re.split(
    r"[|\n]",
    """By the way,|Oh, and|Just so you know,|Honestly,|Anyway,|For context,|Quick note:|Actually,|So yeah,|Update:
Funny you should ask,|Speaking of which,|Before I forget,|FYI|Guess what,|Long story short,|Well,|Also,|Good news,
That reminds me,|To be fair,|As it happens,|Sorry for the slow reply,|Thanks for that, and|In case it matters,""",
)
TAILS = re.split(
    r"[|\n]",
    """and it is great|which suits me fine|, believe it or not|, if that helps|so keep that in mind|, by the way
and I'm pretty happy about it|, any tips?|but that's another story|, which surprised everyone|lol|, for what it's worth
and it's going well|, so what would you suggest?|, as you may remember|and I could use some advice|, sadly""",
)


class Pair(NamedTuple):
    old: str
    new: str
    verdict: int
    question: str = ""


def groups(pattern: str) -> Iterator[list[Pair]]:
    for path in sorted(HERE.glob(f"pairs/{pattern}.txt")):
        for block in re.sub(r"(?m)^#.*\n", "", path.read_text()).strip().split("\n\n"):
            first, *later = block.splitlines()
            old, _, question = first.partition(" | ")
            yield [Pair(old, line[2:], MARKS.index(line[0]), question) for line in later]


def written(pattern: str) -> list[Pair]:
    return [pair for group in groups(pattern) for pair in group]


def derived(group: list[Pair]) -> Iterator[Pair]:
    """A paraphrase stands in for the earlier statement, and what holds together does so in either order."""
    for pair in group:
        if pair.verdict in (SAME, BOTH_HOLD):
            yield Pair(pair.new, pair.old, pair.verdict)
    for one, other in permutations(group, 2):
        if one.verdict == SAME:
            yield Pair(one.new, other.new, other.verdict)
        elif one.verdict == other.verdict == REPLACES:  # No two of a group give the same value.
            yield Pair(one.new, other.new, REPLACES)


def varied(pair: Pair, others: list[Pair], chance: random.Random) -> Pair:
    """The pair as someone else might type it, or with a second clause about something else."""

    def vary(text: str) -> str:
        roll = chance.random()
        if roll < 0.12:
            return f"{chance.choice(LEADS)} {uncapitalised(text)}"
        if roll < 0.2 and pair.verdict != SAME:
            return f"{text.rstrip('.!')} {chance.choice(TAILS)}".replace(" ,", ",")
        if roll < 0.26 and pair.verdict != SAME:
            first, second = chance.sample([text, chance.choice(others).old], 2)
            return f"{first.rstrip('.!')}{chance.choice([' and', ', and', ', but'])} {uncapitalised(second)}"
        return text.lower().rstrip(".") if roll < 0.32 else text

    return Pair(vary(pair.old), vary(pair.new), pair.verdict)


def uncapitalised(text: str) -> str:
    return re.sub(r"^(?:My|We|The|Our|A|It|Just|Please|You)\b", lambda word: word[0].lower(), text)


def banks(suite: Path, name: str) -> list[dict]:
    with gzip.open(suite / f"{name}.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def conflicts(suite: Path) -> Iterator[Pair]:
    """From FactConsolidation's larger bank, labelled by rule: its sentences end in their value.

    The smaller bank's sentences are left out, so that it can measure.
    """
    unseen, facts = (
        {session["turns"][0]["text"] for session in bank["sessions"]}
        for bank in banks(suite, "factconsolidation")
    )
    for first, second in pairwise(sorted(facts - unseen)):
        words = zip(first.split(), second.split(), strict=False)
        shared = [word for word, _ in takewhile(lambda both: both[0] == both[1], words)]
        if len(shared) > 2 and shared[-1] in (["is"] if shared[0] == "The" else BEFORE_VALUE):
            yield Pair(first, second, REPLACES)
            yield Pair(second, first, REPLACES)
        elif shared and BEFORE_VALUE.isdisjoint(shared[-3:] if shared[0] != "The" else {"is"} & {*shared}):
            yield Pair(first, second, BOTH_HOLD)
    for first, second in pairwise(sorted(facts - unseen, key=lambda text: text[::-1])):
        if first.split()[:4] != second.split()[:4] and first.split()[-1] == second.split()[-1]:
            yield Pair(first, second, BOTH_HOLD)


def from_chats(suite: Path) -> list[Pair]:
    """Close statements of public chats. `chats.txt` has their verdicts, and names each by a digest."""
    labels = HERE / "chats.txt"
    texts = {}
    for name in ("longmemeval", "memora", "realmem"):
        for bank in banks(suite, name):
            for turn in (turn for session in bank["sessions"] for turn in session["turns"]):
                if turn["role"] == "user":
                    texts |= {digest(text): text for text in sentences(turn["text"])}
    rows = (line.split() for line in labels.read_text().splitlines())
    return [Pair(texts[old], texts[new], MARKS.index(mark)) for mark, old, new in rows]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
