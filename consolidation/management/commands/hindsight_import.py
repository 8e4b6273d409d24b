import sys
from contextlib import nullcontext
from typing import Any

from django.core.management.base import CommandParser

from consolidation.api import import_bank
from memory.errors import InvalidInput
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Create a bank from an archive that hindsight_export wrote. It calls no LLM."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="- reads standard input")
        parser.add_argument("--bank", metavar="NAME", help="instead of the name in the archive")
        self.add_json_argument(parser)

    def handle(self, file: str, bank: str | None, **options: Any) -> None:
        try:
            with nullcontext(sys.stdin.buffer) if file == "-" else open(file, "rb") as stream:
                result = import_bank(stream, bank)
        except OSError as error:
            raise InvalidInput(f"{file}: {error.strerror}.") from None
        self.report(result, f"Imported {result}.")
