"""Whether recall and consolidation know what is true now, with no LLM, and what that costs.

python -m benchmarks.changes [--pairs NAME...] [--misses] [--beam FILE] [--chats FILE...] [--growth FILE] [--chain]
"""

import argparse
import json
import random
import re
import resource
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import fmean, median

import psutil
from django.db.models.functions import Now

from benchmarks import harness  # isort: split

from benchmarks import chats, recall_sets
from consolidation.api import reflect
from consolidation.changes.local import local_judge
from memory.api import configure_bank, recall, retain
from memory.models import MemoryUnit, Supersession
from memory.recall.corpus import rows
from memory.testing import drain
from memory.text.sentences import sentences
from training.changes import examples

JANUARY, MARCH, JUNE = "2025-01-10", "2025-03-15", "2025-06-10"
# What else each pair's bank holds. Half is said before the later fact, and half after.
OTHER_FACTS = [
    "I repainted the garden fence green.",
    "Odile collects old railway posters.",
    "My nephew is learning the trombone.",
    "The recycling is collected on alternate weeks.",
    "I always lose my umbrella.",
    "Bertrand makes his own marmalade.",
    "The river path floods in November.",
    "We keep the spare key under the blue pot.",
    "I now do the crossword over breakfast.",
    "Casimir switched to a standing desk.",
]
OFF_TOPIC = """What is the boiling point of tungsten?|Who won the 1998 World Cup?|How do volcanoes form?
What is the capital of Mongolia?|How many moons does Saturn have?|Who wrote Don Quixote?|What causes inflation?
How does a jet engine work?|When did the Ottoman Empire end?|What is the square root of 1764?
Which vitamins are fat-soluble?|How deep is the Mariana Trench?|What is a Fourier transform?
How do I tie a bowline?|What do pandas eat?|Why is the sky blue?|What is the speed of sound in water?
Who invented the telephone?|How are laws passed in Canada?|What is the half-life of carbon-14?"""

KINDS = ("same", "replaces", "replaces", "compatible")  # By the verdicts of the training files.
GROWTH_SIZES = (600, 6000)
CHAIN_SIZES, CHAIN_RECALLS = (200, 2000), 30
TIMED_FACTS = 300

Outcome = tuple[str, bool, str]  # What was measured, whether it held, and on what.


def pairs(name: str) -> Iterator[tuple[str, list[str]]]:
    """The kind of each pair, with its earlier fact, its later fact and a question."""
    if name != "tidy":
        for old, new, verdict, question in examples.written(name):
            yield KINDS[verdict], [old, new, question]
        return
    kind = ""
    for line in Path(__file__).with_name("change_pairs.txt").read_text().splitlines():
        if line.startswith("= "):
            kind = line[2:]
        elif line and not line.startswith("#"):
            yield kind, line.split(" | ")


def store(bank: str, old: str, new: str) -> None:
    """A pair in the first person is a user's turns; any other is notes."""
    prefix = "User: " if re.search(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|me)\b", old + " " + new) else ""
    dated = [(old, JANUARY, "old"), (new, JUNE, "new")]
    dated += [(text, f"2025-{n:02}-20", f"other-{n}") for n, text in enumerate(OTHER_FACTS, 1)]
    retain(
        bank, [{"content": prefix + text, "timestamp": day, "document_id": name} for text, day, name in dated]
    )


def first(bank: str, question: str, as_of: str | None = None) -> list[str | None]:
    """The documents behind the best result."""
    [best] = recall(bank, question, limit=1, as_of=as_of).results
    return [best.document_id, *best.source_document_ids]


def stored_pairs(name: str) -> dict[str, tuple[str, list[str]]]:
    """By the bank that holds each."""
    cases = {f"{name}-{number}": pair for number, pair in enumerate(pairs(name))}
    for bank, (_, (old, new, *_)) in cases.items():
        store(bank, old, new)
    drain()
    return cases


def judge_pairs(name: str) -> Iterator[Outcome]:
    cases = stored_pairs(name)
    for bank, (kind, texts) in cases.items():
        case, question = " | ".join(texts), texts[-1]
        links = Supersession.objects.filter(old__bank=bank)
        linked = links.filter(old__document__external_id="old", new__document__external_id="new").exists()
        merged = MemoryUnit.objects.filter(bank=bank, proof_count__gt=1).exists()
        yield "Other facts wrongly linked", links.count() > linked, case
        if kind == "same":
            yield "Paraphrases merged", merged, case
            yield "Paraphrases wrongly linked", linked, case
            continue
        yield "Different facts wrongly merged", merged, case
        yield "Own questions that reflect answers", bool(reflect(bank, question).based_on.memories), case
        if kind == "replaces":
            yield "New value first", "new" in first(bank, question), case
            yield "Old value first, as of then", "old" in first(bank, question, MARCH), case
            yield "Replacements linked", linked, case
        else:
            yield "Still-true fact first", "old" in first(bank, question), case
            yield "Still-true facts wrongly linked", linked, case
    yield from declines(list(cases)[:: len(cases) // 5])


def declines(banks: list[str]) -> Iterator[Outcome]:
    for bank in banks:
        for question in re.split(r"[|\n]", OFF_TOPIC):
            yield "Off-topic questions declined", not reflect(bank, question).based_on.memories, question


def judge_beam(path: Path) -> Iterator[Outcome]:
    """BEAM's knowledge updates, labelled by its authors. The turns of one chat share a bank."""
    updates = [json.loads(line) for line in path.read_text().splitlines()]
    banks = ["beam-" + update["chat"].replace("/", "-") for update in updates]
    for number, (bank, update) in enumerate(zip(banks, updates, strict=True)):
        for name, days in (("old", 0), ("new", 100)):
            said = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days + number)
            retain(bank, f"User: {update[name]}", document_id=f"{name}-{number}", timestamp=said)
    drain()
    for number, (bank, update) in enumerate(zip(banks, updates, strict=True)):
        order = [hit.document_id for hit in recall(bank, update["question"], max_tokens=10**6).results]
        leader = next(name for name in order if name in (f"old-{number}", f"new-{number}"))
        yield "Later turn first", leader == f"new-{number}", update["question"]


def consolidation_cost(path: Path, every: int, show_links: bool) -> dict[str, object]:
    """The CPU time is this process's, which works as a worker does, with the model already loaded."""
    local_judge()
    banks, seconds = chats.read_banks(path, every), 0.0
    for bank in banks:
        bank_id = f"cost-{bank['id']}"
        for session in bank["sessions"]:
            items = [chats.item(turn, session["date"]) for turn in session["turns"] if turn["text"].strip()]
            retain(bank_id, items, document_id=session["id"])
        start = time.process_time()
        drain()
        seconds += time.process_time() - start
    units = MemoryUnit.objects.filter(bank__in=[f"cost-{bank['id']}" for bank in banks])
    links = Supersession.objects.filter(old__in=units)
    for link in links if show_links else ():
        print(f"Linked ({link.confidence:.2f}): {link.replaced_text}\n    -> {link.new.text}")
    return {
        "set": path.name,
        "facts": (facts := units.facts().count()),
        "CPU ms a fact": 1000 * seconds / facts,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "links": links.count(),
        "observations": units.observations().count(),
    }


def growth(labelled: recall_sets.Labelled) -> Iterator[dict[str, float]]:
    """The cost of the last facts of two banks of LoCoMo's sentences, in the worker and in PostgreSQL."""
    turns = (item["content"] for _, items in labelled.documents for item in items)
    said = sorted({text for turn in turns for text in sentences(turn.partition(": ")[2])})
    random.Random(0).shuffle(said)
    [(backend,)] = rows("SELECT pg_backend_pid()")
    processes = {"worker": psutil.Process(), "PostgreSQL": psutil.Process(backend)}
    local_judge()
    for size in GROWTH_SIZES:
        bank, items = f"growth-{size}", [{"content": f"User: {text}"} for text in said[:size]]
        retain(bank, items[TIMED_FACTS:], timestamp=JANUARY, document_id="earlier")
        MemoryUnit.objects.filter(bank=bank).update(consolidated_at=Now())
        retain(bank, items[:TIMED_FACTS], timestamp=JUNE, document_id="later")
        harness.analyze()
        before = {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
        drain()
        yield {
            "facts": len(items),
            **{
                f"{name} ms a fact": 1000 * (sum(process.cpu_times()[:2]) - before[name]) / TIMED_FACTS
                for name, process in processes.items()
            },
            "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            "links": Supersession.objects.filter(old__bank=bank).count(),
        }


def key_chains() -> Iterator[dict[str, float]]:
    """The time of a recall among the hourly values of one key."""
    start = datetime(2025, 1, 1, tzinfo=UTC)
    for size in CHAIN_SIZES:
        readings = [
            {
                "content": f"The tank holds {hour * 7 % 9973} litres.",
                "timestamp": start + timedelta(hours=hour),
            }
            for hour in range(size)
        ]
        configure_bank(f"chain-{size}", enable_observations=False)
        retain(f"chain-{size}", readings, key="tank")
    harness.analyze()
    times = defaultdict(list)
    for size in CHAIN_SIZES * CHAIN_RECALLS:
        times[size].append(harness.timed(partial(recall, f"chain-{size}", "How much is in the tank?")))
    yield from ({"values": size, "median ms": 1000 * median(seconds)} for size, seconds in times.items())


def report(title: str, outcomes: Iterator[Outcome], misses: bool) -> None:
    results = defaultdict(list)
    for measure, held, case in outcomes:
        results[measure].append(held)
        if misses and held == ("wrongly" in measure):
            print(f"{measure}: {case}")
    shares = [{"": name, "of": len(held), "share": f"{fmean(held):.0%}"} for name, held in results.items()]
    harness.report(title, shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--pairs", nargs="*", default=["tidy", "test"], choices=["tidy", "test", "tune", "turns"]
    )
    parser.add_argument("--misses", action="store_true", help="list what went wrong, and the links in chats")
    parser.add_argument("--beam", type=Path, metavar="FILE", help="JSON lines: chat, question, old, new")
    parser.add_argument(
        "--chats", type=Path, nargs="+", default=[], metavar="FILE", help="as in benchmarks.chats"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth bank of the chats")
    parser.add_argument("--growth", type=Path, metavar="FILE", help="LoCoMo, for the cost at two sizes")
    parser.add_argument("--chain", action="store_true", help="time recall among many values of one key")
    options = parser.parse_args()
    with harness.scratch_database():
        if options.growth:
            harness.report("Growth", list(growth(recall_sets.locomo(options.growth))))
        if options.chain:
            harness.report("A key's chain", list(key_chains()))
        for path in options.chats:
            harness.report("Consolidation", [consolidation_cost(path, options.every, options.misses)])
        for name in options.pairs:
            report(f"Pairs, {name}", judge_pairs(name), options.misses)
        if options.beam:
            report("BEAM", judge_beam(options.beam), options.misses)


if __name__ == "__main__":
    main()
