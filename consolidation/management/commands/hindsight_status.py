from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from consolidation.health.status import status
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Show each bank's backlog, the stale mental models, and in-flight and failed operations."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank", nargs="?", help="default: every bank")
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        summary = status(options["bank"])
        self.report(summary, "\n".join(lines(summary)))


def lines(summary: dict[str, Any]) -> Iterator[str]:
    yield f"Engine:  {summary['engine'] or 'no LLM'}"
    yield f"Workers: {', '.join(summary['workers']) or 'none running; start `hindsight_worker`'}\n"
    for name, error in summary["failing_rows"].items():
        yield f"The followed row {name} could not be remembered: {error}. The log has the details."
    if not summary["banks"]:
        yield "There are no banks yet. `hindsight_retain` creates one."
        return
    table = [["bank", *(name.replace("_", " ") for name in list(summary["banks"][0])[1:])]]
    table += [[str(value) for value in bank.values()] for bank in summary["banks"]]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *numbers in table:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])
    for bank_id, suggestion in summary["suggestions"].items():
        yield f"\n{bank_id}: {suggestion}"
    if summary["stale_models"]:
        yield "\nStale mental models:"
    for model in summary["stale_models"]:
        yield f"  {model['bank_id']} / {model['name']}: {', '.join(model['reasons'])}"
    for key, title in (("in_flight", "In-flight"), ("failed", "Failed")):
        if summary[key]:
            yield f"\n{title} operations:"
        for row in summary[key]:
            progress = f"{row['progress_done']}/{row['progress_total']}" if row["progress_total"] else ""
            why = row["waiting_reason"] or row["error_message"]
            parts = (str(row["id"]), row["bank_id"], row["operation_type"], row["status"], progress, why)
            yield "  " + "  ".join(filter(None, parts))
