import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from consolidation.api import export_bank
from consolidation.archive.tables import ArchiveResult
from memory.errors import InvalidInput
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Write a whole bank, with its provenance and history, to one archive. Or just one person's part."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("file", help="such as acme.jsonl.gz; - writes to standard output")
        parser.add_argument("--tag", action="append", help="only what carries it; may be repeated")
        parser.add_argument("--entity", metavar="NAME", help="only what mentions this name")
        parser.add_argument("--tags-match", choices=["any", "all"], default="all", help="default: all")
        parser.add_argument("--readable", action="store_true", help="write text to read, not an archive")
        self.add_json_argument(parser)

    def handle(self, bank: str, file: str, **options: Any) -> None:
        part = {name: options[name] for name in ("tags_match", "entity", "readable")} | {
            "tags": options["tag"]
        }
        try:
            if file == "-":
                export_bank(bank, sys.stdout.buffer, **part)
                return
            result = export_to(bank, Path(file), **part)
        except OSError as error:
            raise InvalidInput(f"{file}: {error.strerror}.") from None
        self.report(result, f"Exported {result} to {file}.")


def export_to(bank: str, path: Path, **part: Any) -> ArchiveResult:
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as stream:
            return export_bank(bank, stream, **part)
    # An earlier archive is replaced only by a complete one, which only its owner can read.
    path = path.resolve()
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".hindsight-export-")
    try:
        with open(handle, "wb") as stream:
            result = export_bank(bank, stream, **part)
            stream.flush()
            os.fsync(handle)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return result
