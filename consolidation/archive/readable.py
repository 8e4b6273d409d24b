"""What is held about one person, as plain text for them to read."""

import json
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Any

from django.utils import timezone

from consolidation.archive.person import Person
from memory.models import ObservationHistory

ROWS_AT_ONCE = 500
# Its date and other particulars, and its text.
Entry = tuple[list[str], str]


def write_readable(person: Person, stream: IO[bytes]) -> dict[str, int]:
    """Returns how many entries each section has, by the name of its table in an archive."""
    about = f" about {', '.join(person.selection.named)}" if person.selection.named else ""
    stream.write(f"What bank {person.bank.pk} holds{about}, as of {when(timezone.now())}\n".encode())
    counts = dict.fromkeys(["document", "unit", "mental_model"], 0)
    for table, title, entries in [
        ("passage", "Text as it was handed in", passages(person)),
        ("unfinished_retain", "Text that waits to be stored", queued(person)),
        ("unit", "Facts drawn from the text", facts(person)),
        ("unit", "Observations drawn from the facts", observations(person)),
        ("observation_history", "What those observations said earlier", earlier_observations(person)),
        ("mental_model", "Summaries", models(person)),
        ("mental_model_history", "What those summaries said earlier", versions(person)),
        ("directive", "Standing instructions", directives(person)),
        ("withheld", "Summaries that are left out, since they are about other people too", shared(person)),
    ]:
        for number, (particulars, text) in enumerate(entries):
            heading = "" if number else f"\n\n{title}\n{'=' * len(title)}\n"
            # Stored text is always indented, so it cannot pass for a heading or a date.
            line = " ".join(" | ".join(filter(None, particulars)).split())
            stream.write(f"{heading}\n{line}\n{textwrap.indent(text.strip(), '    ')}\n".encode())
            counts[table] = counts.get(table, 0) + 1
    counts["document"] = person.bank.documents.filter(person.conditions["document"]).count()
    return counts


def when(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def attributes(tags: list[str], context: str = "", metadata: Any = None) -> list[str]:
    data = json.dumps(metadata, ensure_ascii=False) if metadata else ""
    named = {"tags": ", ".join(tags), "context": context, "metadata": data}
    return [f"{name}: {value}" for name, value in named.items() if value]


def passages(person: Person) -> Iterator[Entry]:
    for row in (
        person.passages.select_related("document").order_by("document", "position").iterator(ROWS_AT_ONCE)
    ):
        source = f"document {row.document.external_id}"
        yield [when(row.local_time), source, *attributes(row.tags, row.context, row.metadata)], row.text


def queued(person: Person) -> Iterator[Entry]:
    for operation, documents in person.queued():
        for document in documents:
            for item in document["items"]:
                about = attributes(item["tags"], item["context"], item["metadata"])
                yield (
                    [when(operation.created_at), f"document {document['document_id']}", *about],
                    item["content"],
                )


def facts(person: Person) -> Iterator[Entry]:
    for row in person.facts.order_by("mentioned_at", "position").iterator(ROWS_AT_ONCE):
        state = f"marked as invalid {row.invalidation_reason}" if row.invalidated_at else ""
        yield [when(row.mentioned_at), state, *attributes(row.tags)], row.text


def observations(person: Person) -> Iterator[Entry]:
    for row in person.observations.order_by("mentioned_at").iterator(ROWS_AT_ONCE):
        yield [when(row.mentioned_at), *attributes(row.tags)], row.text


def earlier_observations(person: Person) -> Iterator[Entry]:
    rows = ObservationHistory.objects.filter(observation__in=person.observations)
    for row in rows.order_by("pk").iterator(ROWS_AT_ONCE):
        yield [f"until {when(row.changed_at)}", row.reason], row.text


def models(person: Person) -> Iterator[Entry]:
    for row in person.models().order_by("name"):
        yield [row.name, row.source_query], row.content


def versions(person: Person) -> Iterator[Entry]:
    for row in person.versions().select_related("mental_model").order_by("pk").iterator(ROWS_AT_ONCE):
        yield [row.mental_model.name, f"until {when(row.changed_at)}"], row.content


def directives(person: Person) -> Iterator[Entry]:
    for row in person.directives().order_by("name"):
        yield [row.name], row.content


def shared(person: Person) -> Iterator[Entry]:
    if count := person.shared_models().count():
        yield [f"{count:,} in all"], ""
