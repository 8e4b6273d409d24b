from typing import Any

from django.core.management.base import CommandError, CommandParser

from memory.host.backfill import sync
from memory.management.base import HindsightCommand

ERRORS_SHOWN = 20


class Command(HindsightCommand):
    help = "Bring memory up to date with the rows of the followed models. Safe to stop and to run again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("models", nargs="*", metavar="app.Model", help="default: all that are followed")
        parser.add_argument("--background", action="store_true", help="queue the work for the workers")
        self.add_json_argument(parser)

    def handle(self, *, models: list[str], background: bool, verbosity: int, **options: Any) -> None:
        results = sync(models, background=background, progress=verbosity > 0)
        lines = []
        for result in results:
            lines.append(
                f"{result.model}: {result.queued} new or changed, {result.unchanged} unchanged, "
                f"{result.removed} removed, {len(result.errors)} failed"
            )
            lines += [f"  {name}: {error}" for name, error in list(result.errors.items())[:ERRORS_SHOWN]]
        self.report(results, "\n".join(lines))
        if failed := sum(len(result.errors) for result in results):
            raise CommandError(f"Rows that could not be remembered: {failed}. The others are up to date.")
