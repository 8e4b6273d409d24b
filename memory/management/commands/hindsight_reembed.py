from typing import Any

from django.core.management.base import CommandError, CommandParser

from memory.index.reembed import reembed
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Bring every bank's vectors to HINDSIGHT_EMBEDDING_MODEL. Recall keeps answering; a rerun resumes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--force", action="store_true", help="the model changed but its name did not")
        self.add_json_argument(parser)

    def handle(self, **options: Any) -> None:
        try:
            result = reembed(
                force=options["force"], progress=options["verbosity"] > 0 and self.stderr.isatty()
            )
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Run it again to resume.", returncode=130) from None
        text = f"All vectors are from {result.model} ({result.dimensions:,} dimensions). "
        text += f"Memories embedded by this run: {result.embedded:,}."
        if result.previous_model not in (None, result.model):
            text += " Restart servers and workers with the new setting."
        self.report(result, text)
