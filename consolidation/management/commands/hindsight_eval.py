import json
from pathlib import Path
from statistics import fmean
from typing import Any

from django.core.management.base import CommandError, CommandParser

from consolidation.context.scoring import Score, score
from memory.errors import InvalidInput
from memory.inputs.values import quoted
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Score recall and context() on your own questions, by the text that you expect them to find."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank")
        parser.add_argument(
            "file",
            type=Path,
            help='JSON Lines, such as {"question": "Where do I live?", "expected": ["Berlin"]}',
        )
        parser.add_argument("--max-tokens", type=int, default=1000, help="of each context (default: 1000)")
        self.add_json_argument(parser)

    def handle(self, *args: Any, bank: str, file: Path, max_tokens: int, **options: Any) -> None:
        try:
            lines = file.read_text(encoding="utf-8-sig").split("\n")
        except (OSError, UnicodeError) as error:
            raise CommandError(f"Cannot read {file} as UTF-8 text: {error}") from error
        scores = []
        for number, line in enumerate(lines, 1):
            try:
                scores += [score(bank, json.loads(line), max_tokens)] if line.strip() else []
            except (json.JSONDecodeError, InvalidInput) as error:
                raise CommandError(f"{file}, line {number}: {error}") from error
        if not scores:
            raise CommandError(f"{file} holds no questions.")
        totals = summary(scores)
        lines = [describe(each) for each in scores if not each.right]
        lines += [f"{name}: {value:g}" for name, value in totals.items()]
        self.report({**totals, "scores": scores}, "\n".join(lines))


def summary(scores: list[Score]) -> dict[str, float]:
    totals: dict[str, float] = {"questions": len(scores), "right": sum(each.right for each in scores)}
    if expecting := [each for each in scores if each.expected]:
        totals["first"] = fmean(each.first for each in expecting)
        totals["recall@10"] = fmean(len(each.recalled) / len(each.expected) for each in expecting)
        totals["in_context"] = fmean(len(each.quoted) / len(each.expected) for each in expecting)
    totals["tokens"] = fmean(each.tokens for each in scores)
    return {name: round(value, 2) for name, value in totals.items()}


def describe(wrong: Score) -> str:
    faults = [f"lacks {quoted(text)}" for text in wrong.expected if text not in wrong.quoted]
    faults += [f"has {quoted(text)}" for text in wrong.unwanted]
    return f"{quoted(wrong.question)}: the context {', and '.join(faults)}."
