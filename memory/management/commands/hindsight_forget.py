import dataclasses
import os
import uuid
from collections.abc import Sequence
from typing import Any

from django.core.management.base import CommandError, CommandParser

from memory.api import forget
from memory.inputs.values import clean_text
from memory.management.base import HindsightCommand
from memory.models import Document, MemoryUnit


class Command(HindsightCommand):
    help = "Erase text and all that was derived from it. This cannot be undone: try --dry-run first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank")
        what = parser.add_mutually_exclusive_group()
        what.add_argument(
            "--document-id", action="append", help="for a retained file, its full path; may be repeated"
        )
        parser.add_argument("--tag", action="append", help="alone, or to confine --entity; may be repeated")
        what.add_argument("--memory-id", action="append", help="a fact or an observation; may be repeated")
        what.add_argument("--before", metavar="DATE", help="all that was said before this date or time")
        what.add_argument("--entity", metavar="NAME", help="all that mentions this name")
        parser.add_argument("--include-id", action="append", help="a doubtful fact to add to --entity")
        parser.add_argument(
            "--exclude-id", action="append", help="a namesake's fact to leave out of --entity"
        )
        parser.add_argument("--tags-match", choices=["all", "any"], default="all", help="default: all")
        parser.add_argument("--dry-run", action="store_true", help="count what would go, and change nothing")
        self.add_json_argument(parser)

    def handle(self, bank: str, **options: Any) -> None:
        given = options["document_id"]
        names = [given] if isinstance(given, str) else given  # `call_command` passes on a keyword as it is.
        for name in names or ():
            refuse_relative_path(bank, name)
        result = forget(
            bank,
            document_ids=names,
            tags=options["tag"],
            tags_match=options["tags_match"],
            memory_ids=options["memory_id"],
            before=options["before"],
            entity=options["entity"],
            include_ids=options["include_id"],
            exclude_ids=options["exclude_id"],
            dry_run=options["dry_run"],
        )
        counts = {name: count for name, count in dataclasses.asdict(result).items() if type(count) is int}
        lines = [f"{count:>9,}  {name.replace('_', ' ')}" for name, count in counts.items() if count]
        if not lines:
            lines = [f"Nothing in bank {bank} matches."]
        elif result.dry_run:
            lines.insert(0, f"Dry run; nothing was changed. From bank {bank} this would erase:")
            lines += list_facts("The facts:", result.first_fact_ids, result.facts)
        else:
            lines.insert(0, f"Erased from bank {bank}:")
            if result.mental_models:
                lines.append("A worker (hindsight_worker) will rebuild the mental models from what remains.")
        lines += list_facts(
            "These may be about them too. Add any with --include-id:", result.doubtful_fact_ids
        )
        self.report(result, "\n".join(lines))


def list_facts(title: str, fact_ids: Sequence[uuid.UUID], total: int = 0) -> list[str]:
    facts = MemoryUnit.objects.filter(pk__in=fact_ids).order_by("created_at", "pk")
    lines = [f"  {fact.pk}  {' '.join(str(fact).split())}" for fact in facts]
    if total > len(lines):
        lines.append(f"  and {total - len(lines):,} more")
    return [title, *lines] if lines else []


def refuse_relative_path(bank: str, name: str) -> None:
    """`hindsight_retain` names a file by its full path. "Nothing matches" would pass for "it is gone"."""
    bank, name, path = map(clean_text, (bank, name, os.path.abspath(name)))
    documents = Document.objects.filter(bank_id=bank)
    if documents.filter(external_id=path).exists() and not documents.filter(external_id=name).exists():
        raise CommandError(f"Nothing was forgotten. That file's document id is its full path, {path!r}.")
