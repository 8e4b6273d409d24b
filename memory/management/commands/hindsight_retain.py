import sys
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.template.defaultfilters import pluralize
from django.utils.text import Truncator

from memory.errors import InvalidInput
from memory.files import FilesResult, retain_files
from memory.files.dates import ORDERS
from memory.files.formats import READERS
from memory.files.paths import sources_at
from memory.files.preview import FilePreview, Preview, preview_files
from memory.index.suggestion import suggestions_by_bank
from memory.management.base import HindsightCommand

SHOWN_FILES = 20
SHOWN_CHARACTERS = 160


class Command(HindsightCommand):
    help = "Remember files, folders, zips or standard input. A rerun skips what is unchanged."

    def add_arguments(self, parser: CommandParser) -> None:
        # Or `BANK --tag x FILE` would be refused, on Python before 3.12.
        parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
        add = parser.add_argument
        add("bank", help="created if it is new")
        add(
            "paths", nargs="*", metavar="FILE", help="a file, folder or zip; none, or -, reads standard input"
        )
        add("--tag", action="append", default=[], help="add a tag to every item; may be repeated")
        add("--metadata", action="append", default=[], metavar="KEY=VALUE", help="may be repeated")
        add("--context", help="where the text comes from, for rows that do not say")
        add("--timestamp", help="when it was said, for rows that do not say")
        add("--document-id", help="instead of the file's full path; with several files, a prefix")
        add("--key", help="each item replaces the last one with this key and the same tags")
        add("--append", action="store_true", help="add to the document instead of replacing it")
        add("--background", action="store_true", help="queue the work for the workers and return")
        add("--format", choices=list(READERS), help="instead of recognising it")
        add("--encoding", help="instead of detecting it")
        add("--date-order", choices=ORDERS, help="how to read a date such as 03/04/2025")
        add("--field", action="append", default=[], metavar="FIELD=NAME", help="as in content=Description")
        add("--skip-bad", action="store_true", help="report unreadable rows and files, and retain the rest")
        add("--dry-run", action="store_true", help="show the format and the first turns, and store nothing")
        self.add_json_argument(parser)

    def handle(self, bank: str, paths: list[str], **options: Any) -> None:
        if not paths and sys.stdin.isatty():
            self.warn("Reading standard input. End it with Ctrl-D.")
        sources = sources_at(
            paths,
            options["document_id"],
            self.warn,
            tags=options["tag"],
            metadata=pairs(options["metadata"], "--metadata"),
            fields=pairs(options["field"], "--field"),
            update_mode="append" if options["append"] else None,
            **{
                name: options[name]
                for name in ("context", "timestamp", "key", "format", "encoding", "date_order")
            },
        )
        if options["dry_run"]:
            preview = preview_files(bank, sources, skip_bad=options["skip_bad"], warn=self.warn)
            self.report(preview, preview_summary(preview))
            return
        try:
            result = retain_files(
                bank,
                sources,
                background=options["background"],
                skip_bad=options["skip_bad"],
                progress=options["verbosity"] > 0 and self.stderr.isatty(),
                warn=self.warn,
            )
        except KeyboardInterrupt:
            advice = "Part may have been appended." if options["append"] else "Run it again to resume."
            raise CommandError(f"Interrupted. {advice}", returncode=130) from None
        self.report(result, summary(result, options["background"]))
        for suggestion in suggestions_by_bank([result.bank_id]).values():
            self.warn(suggestion)


def pairs(given: list[str], option: str) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise InvalidInput(f"{option} takes NAME=VALUE, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in given)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def summary(result: FilesResult, background: bool) -> str:
    into = (
        f"document {result.document_ids[0]}" if result.documents == 1 else count(result.documents, "document")
    )
    text = f"{count(result.items, 'item')} in bank {result.bank_id}, as {into}"
    if background:
        text = f"Queued {text}. A worker (hindsight_worker) will retain them."
    else:
        text = (
            f"Retained {text}: {count(result.facts_added, 'new fact')}, "
            f"{count(result.passages_kept, 'passage')} unchanged, {result.passages_removed:,} removed."
        )
    if result.documents_removed:
        text += f" Deleted {count(result.documents_removed, 'outdated part')}."
    return text + (f" Skipped {result.skipped:,}." if result.skipped else "")


def preview_summary(preview: Preview) -> str:
    lines = [line for file in preview.files[:SHOWN_FILES] for line in file_lines(file)]
    if more := preview.files[SHOWN_FILES:]:
        lines.append(f"And {count(len(more), 'more file')}; --json lists them all.")
    total = f"Would retain {count(preview.items, 'item')}, as {count(preview.documents, 'document')}."
    skipped = f" Skipped {preview.skipped:,}." if preview.skipped else ""
    return "\n".join([*lines, f"{total}{skipped} Nothing was stored."])


def file_lines(file: FilePreview) -> list[str]:
    lines = [f"{file.name}: {file.format}, {count(file.items, 'item')}"]
    for turn in file.turns:
        words = " ".join(": ".join(filter(None, [turn.heading, turn.text])).split())
        time = turn.time.isoformat(" ", "minutes") if turn.time else "(no time)"
        lines.append(
            f"  {time}  {turn.speaker or '(no speaker)'}: {Truncator(words).chars(SHOWN_CHARACTERS)}"
        )
    return lines
