"""How much labelled evidence recall finds and `context()` quotes, and what a call costs.

python -m benchmarks.context_quality SET... [--plot FILE.svg]

Sets are in the form of `benchmarks.chats`.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import chats, harness
from consolidation.api import context
from memory.api import Recalled, recall
from memory.models import MemoryUnit

BUDGETS = (300, 1000, 3000)
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
WIDTH, HEIGHT, MARGIN, LEGEND = 440, 260, 50, 150


def measure(bank: dict[str, Any], found: dict[str, list[float]]) -> None:
    questions = [question for question in chats.prepare(bank) if question.evidence]
    metadata = dict(MemoryUnit.objects.filter(bank=questions[0].bank).values_list("pk", "metadata"))

    def labels(question: chats.Question, memories: Iterable[Recalled]) -> list[str]:
        units = (pk for memory in memories for pk in (memory.id, *memory.source_fact_ids))
        return list(dict.fromkeys(filter(None, (question.label(metadata[pk]) for pk in units))))

    for question in questions:
        asked, evidence = (question.bank, question.text), question.evidence
        results = recall(*asked, types=["world", "experience"], max_tokens=10**5, **question.times).results
        ranked = labels(question, results)
        found["recall@10"].append(len(evidence.intersection(ranked[:10])) / len(evidence))
        found["first"].append(not evidence.isdisjoint(ranked[:1]))
        for tokens in BUDGETS:
            written = context(*asked, max_tokens=tokens, **question.times)
            quoted = labels(question, written.memories)
            found[f"in {tokens}"].append(len(evidence.intersection(quoted)) / len(evidence))
            found[f"used of {tokens}"].append(len(written.text) / 4)


def plot(rows: list[dict[str, Any]]) -> str:
    """The share of the evidence against the tokens that were used."""

    def x(tokens: float) -> float:
        return round(MARGIN + WIDTH * tokens / BUDGETS[-1], 1)

    def y(share: float) -> float:
        return round(MARGIN / 2 + HEIGHT * (1 - share), 1)

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(f'<path d="M{x(0)} {y(share)}h{WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="{x(0) - 8}" y="{y(share) + 4}" text-anchor="end">{share:.0%}</text>')
    for tokens in range(0, BUDGETS[-1] + 1, 500):
        parts.append(f'<text x="{x(tokens)}" y="{y(0) + 18}" text-anchor="middle">{tokens:,}</text>')
    parts.append(
        f'<text x="{x(BUDGETS[-1] / 2)}" y="{y(0) + 40}" text-anchor="middle">Mean tokens used</text>'
    )
    for number, row in enumerate(rows):
        colour = COLOURS[number % len(COLOURS)]
        points = [(x(row[f"used of {tokens}"]), y(row[f"in {tokens}"])) for tokens in BUDGETS]
        line = " ".join(f"{across},{down}" for across, down in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{across}" cy="{down}" r="3" fill="{colour}"/>' for across, down in points]
        parts.append(
            f'<text x="{x(BUDGETS[-1]) + 16}" y="{y(1) + 20 * number}" fill="{colour}">{row["set"]}</text>'
        )
    size = f'width="{MARGIN + WIDTH + LEGEND}" height="{HEIGHT + 2 * MARGIN}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
            *parts,
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    options, rows = parser.parse_args(), []
    with harness.scratch_database():
        for path in options.sets:
            found: dict[str, list[float]] = defaultdict(list)
            for bank in chats.read_banks(path):
                measure(bank, found)
            means = {name: fmean(values) for name, values in found.items()}
            rows.append({"set": path.name.partition(".")[0], "questions": len(found["first"]), **means})
    harness.report("Evidence", rows)
    if options.plot:
        options.plot.write_text(plot(rows))


if __name__ == "__main__":
    main()
