"""Checking every file to its end, and putting its items aside under the ids of their documents."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from memory.errors import InvalidInput
from memory.files.bundles import is_zip, unzipped
from memory.files.formats import SUFFIXES, WITH_ROWS
from memory.files.read import EmptyFile, check_options, read_items
from memory.files.readers.documents import text_of
from memory.files.records import Record
from memory.files.source import Source
from memory.files.spool import Spool
from memory.inputs.values import clean_text
from memory.models import Document
from memory.retain.parts import Parts


@dataclass
class Intake:
    bank_id: str
    spool: Spool
    skip_bad: bool
    warn: Callable[[str], None]
    watch: Callable[[Source, Record], object]
    files: int = 0
    skipped: int = 0
    replaced: set[str] = field(default_factory=set)  # The documents whose other parts are outdated.
    incomplete: set[str] = field(default_factory=set)  # Those that may lack a skipped row.

    def check(self, sources: Iterable[Source]) -> None:
        for source in sources:
            check_options(source)  # No file is to blame for these, so they are never skipped.
            if not is_zip(source):
                self.add(source)
                continue
            try:
                for member in unzipped(source, self.refuse_or_skip):
                    self.add(member)
            except InvalidInput as error:
                self.refuse_or_skip(error)
            self.pass_on_notes(source)
        if not len(self.spool):
            raise InvalidInput("No file has any content; there is nothing to retain.")
        self.spool.check_sizes()

    def add(self, source: Source) -> None:
        skipped_before = self.skipped
        try:
            names = {name := document_id_of(source)}
            self.protect_corrections(source, name)
            items = read_items(source, self.skip if self.skip_bad else None)
            added = self.spool.add(self.in_documents(items, source, name, names))
        except EmptyFile as error:
            (self.skip if source.may_be_empty else self.refuse_or_skip)(error)
        except InvalidInput as error:
            self.refuse_or_skip(error)
        else:
            self.files += 1
            if self.skipped > skipped_before:
                self.spool.mark_incomplete(added)
                self.incomplete |= names
            elif source.update_mode != "append":
                self.replaced |= names
            self.pass_on_notes(source)

    def protect_corrections(self, source: Source, name: str) -> None:
        """A file that was stored as plain text and then corrected stays plain text until it changes."""
        corrected = Document.objects.filter(bank=self.bank_id, external_id=name, passages__corrected=True)
        if source.format or SUFFIXES.get(source.suffix) in WITH_ROWS or not (document := corrected.first()):
            return
        with suppress(InvalidInput):  # Then it is no text.
            if text_of(source).split() == document.text.split():
                source.format = "text"

    def in_documents(
        self, items: Iterable[Record], source: Source, name: str, names: set[str]
    ) -> Iterator[tuple[Record, bytes | None]]:
        """Each item, and for a turn of a conversation what tells it from the same turn in another file."""
        parts: dict[tuple[str, str], Parts] = {}
        last, repeats = "", Counter[str]()
        for item in items:
            conversation, part = clean_text(item.pop("conversation", "")), item.pop("part", "")
            whole, identity = conversation or name, None
            if "document_id" in item:
                item["document_id"] = clean_text(item["document_id"])
            elif item.get("update_mode") != "append":
                names.add(whole)
                if (whole, part) not in parts:
                    parts[whole, part] = Parts(whole, part)
                item["document_id"] = parts[whole, part].document_for(item["content"])
            elif source.document_id is None:
                raise source.error("Appending needs the id of the document. Pass --document-id.")
            else:
                item["document_id"] = name
            if conversation:
                if conversation != last:
                    last, repeats = conversation, Counter()
                # A mailbox may hold a message twice, and a chat the same words twice.
                turn = ascii((conversation, item.get("timestamp"), item["content"]))
                repeats[turn] += source.format != "mbox"
                identity = hashlib.sha256(f"{turn}{max(repeats[turn], 1)}".encode()).digest()[:16]
            self.watch(source, item)
            yield item, identity

    def pass_on_notes(self, source: Source) -> None:
        for note in source.notes:
            self.warn(note)

    def skip(self, error: InvalidInput) -> None:
        self.skipped += 1
        self.warn(f"Skipped {error}")

    def refuse_or_skip(self, error: InvalidInput) -> None:
        if not self.skip_bad:
            raise error
        self.skip(error)


def document_id_of(source: Source) -> str:
    if source.document_id is not None:
        return clean_text(source.document_id)
    # The same words under other tags, or said at another time, are another document.
    digest = hashlib.sha256(ascii((source.tags, source.metadata, source.context, source.timestamp)).encode())
    source.stream.seek(0)
    while block := source.stream.read(1 << 20):
        digest.update(block)
    return f"{clean_text(source.name).strip()[-200:]}-{digest.hexdigest()[:16]}"
