"""How much labelled evidence recall finds, what each signal and each search adds, and how long it takes.

python -m benchmarks.recall_quality [--locomo FILE]
"""

import argparse
import re
import time
import zlib
from collections import defaultdict
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from operator import truediv
from pathlib import Path
from statistics import fmean, median
from typing import Any
from unittest.mock import patch

from benchmarks import harness, recall_sets
from benchmarks.recall_sets import Labelled, Question
from memory.api import Recalled, recall, retain
from memory.conf import conf
from memory.index.indexing import vector_literal
from memory.models import Entity, MemoryUnit, Mention
from memory.providers.embeddings import get_embedder
from memory.recall import gathering
from memory.recall.corpus import rows
from memory.recall.ranking import WEIGHTS

FLOOR = """
SELECT id, text FROM hindsight_unit JOIN hindsight_embedding ON unit_id = id
WHERE bank_id = %(bank)s ORDER BY vector <#> %(vector)s::halfvec LIMIT 10
"""
SEARCHES = {
    "nothing": "",
    "vectors": "nearest",
    "keywords": "best_matches",
    "dates": "in_window",
    "entities": "naming_entities",
}


def store(*sets: Labelled) -> None:
    for labelled in sets:
        for bank, items in labelled.documents:
            retain(bank, items)
    harness.analyze()


def ask(labelled: Labelled) -> list[tuple[Question, list[Recalled]]]:
    options: dict[str, Any] = {
        "types": ["world", "experience"],
        "query_timestamp": labelled.now,
        "max_tokens": 10**6,
    }
    return [
        (question, recall(question.bank, question.text, **options).results) for question in labelled.questions
    ]


def scores(
    answers: list[tuple[Question, list[Recalled]]], names: Collection[str] | None = None
) -> dict[str, float]:
    """The mean share of the evidence among the first k distinct items, if need be ranked by some signals only."""
    shares = defaultdict(list)
    for question, results in answers:
        if names is not None:
            shuffled = sorted(
                results, key=lambda result: result.text
            )  # So that ties keep nothing of the ranking.
            results = sorted(shuffled, key=lambda result: -sum(result.signals.get(name, 0) for name in names))
        ranked = list(dict.fromkeys(result.metadata["label"] for result in results))
        for k in (1, 5, 10, 20):
            shares[k].append(len(question.evidence.intersection(ranked[:k])) / len(question.evidence))
    return {"questions": len(answers), **{f"recall@{k}": fmean(values) for k, values in shares.items()}}


def by_kind(answers: list[tuple[Question, list[Recalled]]]) -> list[dict[str, Any]]:
    kinds = ["all", *sorted({question.kind for question, _ in answers})]
    return [{"kind": kind, **scores([a for a in answers if kind in ("all", a[0].kind)])} for kind in kinds]


def by_signal(answers: list[tuple[Question, list[Recalled]]]) -> list[dict[str, Any]]:
    """The same candidates, ranked with one more signal at a time."""
    names = list(WEIGHTS)
    return [{"adding": name, **scores(answers, names[: n + 1])} for n, name in enumerate(names)]


def by_search(labelled: Labelled) -> list[dict[str, Any]]:
    """With one search at a time not run at all. The variants take turns at each question."""
    answers, seconds = defaultdict(list), defaultdict(list)
    for question in labelled.questions:
        for name, search in SEARCHES.items():
            with patch.object(gathering, search, lambda *_: []) if search else nullcontext():
                start = time.perf_counter()
                answers[name] += ask(replace(labelled, questions=[question]))
                seconds[name].append(time.perf_counter() - start)
    return [
        {
            "without": name,
            **scores(answers[name]),
            "time": median(map(truediv, seconds[name], seconds["nothing"])),
        }
        for name in SEARCHES
    ]


def under_other_names(labelled: Labelled) -> Labelled:
    """The questions that name a thing, with a new name for it that is merged into the old one."""
    questions = []
    for question in labelled.questions:
        things = Entity.objects.filter(bank=question.bank).exclude(
            name__in=MemoryUnit.objects.values("speaker")
        )
        for thing in things.order_by("key"):
            alias = f"q{zlib.crc32(thing.key.encode()):x}"
            text, found = re.subn(rf"\b{re.escape(thing.name)}\b", alias, question.text)
            if found:
                Mention.objects.filter(entity=thing).update(named_as=alias)  # As `merge_entities` leaves it.
                questions.append(replace(question, text=text))
                break
    return replace(labelled, questions=questions)


def latency(labelled: Labelled) -> dict[str, float]:
    embedder = get_embedder(conf.EMBEDDING_MODEL)

    def floor(bank: str, text: str) -> None:
        rows(FLOOR, {"bank": bank, "vector": vector_literal(embedder.embed([text])[0])})

    pairs = [
        [1000 * harness.timed(lambda run=run, q=q: run(q.bank, q.text)) for run in (floor, recall)]
        for q in labelled.questions
    ]
    floors, recalls = map(median, zip(*pairs, strict=True))
    return {"floor ms": floors, "recall ms": recalls, "ratio": recalls / floors}


def load(labelled: Labelled) -> dict[str, float]:
    """A document a call, each also given to the embedder alone, in turn."""
    embedder = get_embedder(conf.EMBEDDING_MODEL)
    alone = stored = 0.0
    for bank, items in labelled.documents:
        alone += harness.timed(lambda items=items: embedder.embed([item["content"] for item in items]))
        stored += harness.timed(lambda bank=bank, items=items: retain(bank, items))
    count = sum(len(items) for _, items in labelled.documents)
    return {
        "items": count,
        "embedder items/s": count / alone,
        "retain items/s": count / stored,
        "share": alone / stored,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="conversations in LoCoMo's format")
    options = parser.parse_args()
    sets = {"Notes and tickets": recall_sets.notes()}
    if options.locomo:
        sets["LoCoMo"] = recall_sets.locomo(options.locomo)
    with harness.scratch_database():
        for name, labelled in sets.items():
            harness.report(f"{name}: retain", [load(labelled)])
            harness.analyze()
            harness.report(name, by_kind(answers := ask(labelled)))
            harness.report(f"{name}: signals", by_signal(answers))
            harness.report(f"{name}: median latency", [latency(labelled)])
            harness.report(f"{name}: searches", by_search(labelled))
            harness.report(f"{name}: searches, by merged names", by_search(under_other_names(labelled)))


if __name__ == "__main__":
    main()
