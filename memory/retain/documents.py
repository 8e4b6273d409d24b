"""Writing documents: compare with what is stored, extract what is new, and swap it in at once."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Count, Func, OuterRef, Subquery
from django.db.models.functions import Now

from memory import signals
from memory.events.recording import event, record_all
from memory.models import Bank, Document, MemoryUnit, Passage
from memory.models.copying import copy_in
from memory.retain.corrected import with_corrections
from memory.retain.cutting import cut
from memory.retain.erased import erased_from, without_erased
from memory.retain.grouping import EARLIER_TURNS
from memory.retain.items import Submitted
from memory.retain.ownerless import hide_facts, hide_passages
from memory.retain.passages import Extraction, identity

# What a kept passage may change without being extracted again, and which of those its facts carry.
INHERITED = ("position", "tags", "metadata", "observation_scopes", "key")
MUTABLE = (*INHERITED, "text", "starts_item")


class Outdated(Exception):
    """Another writer removed a passage that was to be kept. Prepare again."""


@dataclass
class Difference:
    documents: list[Document] = field(default_factory=list)
    added: list[Passage] = field(default_factory=list)
    removed: list[Passage] = field(default_factory=list)
    changed: dict[str, list[Passage]] = field(default_factory=lambda: defaultdict(list))
    kept: int = 0

    def keep(self, passage: Passage, values: dict[str, object]) -> None:
        self.kept += 1
        for name, value in values.items():
            if getattr(passage, name) != value:
                setattr(passage, name, value)
                self.changed[name].append(passage)


class DocumentWriter:
    """Writes take effect in the order of `submitted_at`, even if a queued one runs after a later one."""

    def __init__(
        self, bank: Bank, documents: Sequence[Submitted], submitted_at: datetime, extraction: Extraction
    ):
        self.bank, self.submitted_at, self.extraction = bank, submitted_at, extraction
        self.passages = {document["document_id"]: cut(bank, document, submitted_at) for document in documents}
        self.replaced = {document["document_id"] for document in documents if not document["append"]}
        self.cut = {document["document_id"]: document["cut"] for document in documents}
        self.revised = {document["document_id"]: document.get("revised") for document in documents}
        self.ownerless = {document["document_id"] for document in documents if document.get("ownerless")}
        self.incomplete = {document["document_id"] for document in documents if document.get("incomplete")}
        self.prepared = False

    def prepare(self) -> None:
        """A second call, after `Outdated`, leaves nothing that a third writer could take away."""
        everything = [passage for passages in self.passages.values() for passage in passages]
        self.extraction.run(everything if self.prepared else self.compare().added)
        self.prepared = True

    def compare(self) -> Difference:
        stored = {
            d.external_id: d
            for d in Document.objects.filter(bank=self.bank.pk, external_id__in=self.passages)
        }
        old: dict[int, list[Passage]] = defaultdict(list)
        replaced = [document for name, document in stored.items() if name in self.replaced]
        for passage in Passage.objects.filter(document__in=replaced).order_by("position") if replaced else ():
            old[passage.document_id].append(passage)
        difference = Difference()
        erased = erased_from(self.bank.pk, self.replaced)
        for name, new in self.passages.items():
            document = stored.get(name) or Document(bank_id=self.bank.pk, external_id=name)
            if document.replaced_at and document.replaced_at > self.submitted_at:
                continue
            difference.documents.append(document)
            for passage in new:
                passage.document = document
            if name in erased:
                rest = without_erased(erased[name], old[document.pk], new, self.cut[name])
                new = rest if rest or document.pk else new  # Erased whole, and sent as it was: a new write.
            if name in self.replaced:
                self.replace(document, old[document.pk], new, difference)
            elif ids := self.revised[name]:
                self.revise(document, ids, new, difference)
            else:
                self.append(document, new, difference)
        return difference

    def append(self, document: Document, new: list[Passage], difference: Difference) -> None:
        last = document.passages.order_by("position").last() if document.pk else None
        start, later = last.position + 1 if last else 0, []
        if last and last.created_at > self.submitted_at:
            later = list(document.passages.filter(created_at__gt=self.submitted_at).order_by("position"))
            start = later[0].position
        for position, passage in enumerate(new, start):
            passage.position = position
        for position, passage in enumerate(later, start + len(new)):
            difference.keep(passage, {"position": position})
        difference.added += new
        document.tags = sorted({*document.tags, *(tag for passage in new for tag in passage.tags)})

    def revise(self, document: Document, ids: list[str], new: list[Passage], difference: Difference) -> None:
        """An edited message keeps its place and time, and what was erased from it stays out. The rest is appended."""
        old = list(document.passages.filter(metadata__id__in=ids).order_by("position")) if document.pk else []
        edited = [passage for passage in new if passage.metadata.get("id") in ids]
        others = [passage for passage in new if passage.metadata.get("id") not in ids]
        if erased := erased_from(self.bank.pk, [document.external_id]).get(document.external_id):
            edited = without_erased(erased, old, edited, ())
        if not old:
            self.append(document, [*edited, *others], difference)
            return
        corrected = {(p.metadata["id"], p.spoken_text): p for p in old if p.corrected}
        edited = [corrected.pop((p.metadata["id"], p.spoken_text), p) for p in edited]
        first = {passage.metadata["id"]: passage for passage in reversed(old)}
        rest = document.passages.filter(position__gt=old[0].position).exclude(pk__in=[p.pk for p in old])
        places = {passage: float(passage.position) for passage in rest}
        for passage in [*edited, *others]:
            before = first.get(passage.metadata.get("id"))
            places[passage] = before.position if before else math.inf
            if before and not passage.timestamp:
                passage.timestamp, passage.utc_offset = before.local_time, before.utc_offset
        for position, passage in enumerate(sorted(places, key=places.__getitem__), old[0].position):
            if passage._state.adding:
                passage.position = position
            else:
                difference.keep(passage, {"position": position})
        difference.added += [passage for passage in (*edited, *others) if passage._state.adding]
        difference.removed += [passage for passage in old if passage not in places]

    def replace(
        self, document: Document, old: list[Passage], new: list[Passage], difference: Difference
    ) -> None:
        later = [passage for passage in old if passage.created_at > self.submitted_at]
        old = [passage for passage in old if passage.created_at <= self.submitted_at]
        pairs = list(with_corrections(old, new))
        spoken_for = {earlier.pk for _, earlier in pairs if earlier}
        reusable: dict[Hashable, deque[Passage]] = defaultdict(deque)
        for passage in old:
            if passage.pk not in spoken_for:
                reusable[identity(passage) if passage.extracted else None].append(passage)
        # A person's correction lasts until the words change, whatever becomes of their context or time.
        corrected = {passage.spoken_text: passage for passage in old if passage.corrected}
        for position, (passage, earlier) in enumerate(pairs):
            passage.position, passage.earlier = position, new[max(position - EARLIER_TURNS, 0) : position]
            if earlier:
                difference.keep(earlier, {name: getattr(passage, name) for name in MUTABLE})
            elif twins := reusable.get(identity(passage)):
                difference.keep(
                    twins.popleft(), {name: getattr(passage, name) for name in (*MUTABLE, "words")}
                )
            elif (same := corrected.pop(passage.spoken_text, None)) and same in reusable[identity(same)]:
                reusable[identity(same)].remove(same)
                difference.keep(same, {name: getattr(passage, name) for name in (*MUTABLE, "words")})
            else:
                difference.added.append(passage)
        missing = [passage for passages in reusable.values() for passage in passages]
        if document.external_id in self.incomplete:
            later = sorted([*missing, *later], key=lambda passage: passage.position)
        else:
            difference.removed += missing
        for position, passage in enumerate(later, len(pairs)):
            difference.keep(passage, {"position": position})
        document.tags = sorted({tag for passage in (*new, *later) for tag in passage.tags})
        document.replaced_at = self.submitted_at

    def commit(self) -> Counter[str]:
        """The caller holds the bank's lock."""
        difference = self.compare()
        if any(passage.pk not in self.extraction.attempted for passage in difference.added):
            raise Outdated
        touched = [
            *difference.added,
            *difference.removed,
            *(p for ps in difference.changed.values() for p in ps),
        ]
        edited = {passage.document_id for passage in touched}
        # Building a query costs more than running it, so those with nothing to do are not built.
        if known := [document for document in difference.documents if document.pk]:
            Document.objects.bulk_update(known, ["tags", "replaced_at"], batch_size=500)
            Document.objects.filter(pk__in=[d.pk for d in known if d.pk in edited]).update(updated_at=Now())
        Document.objects.bulk_create([document for document in difference.documents if not document.pk])

        for passage in difference.added:
            passage.document = passage.document  # It has its id now.
            self.extraction.mark(passage)
        copy_in(difference.added)
        facts = self.extraction.store(difference.added)
        if difference.removed and any(self.revised.values()):  # An edit is a correction.
            unsaid = MemoryUnit.objects.filter(passage__in=difference.removed)
            signals.correcting.send(None, bank_id=self.bank.pk, facts=unsaid)
        self.record(difference)
        if self.ownerless:
            named = Passage.objects.filter(bank=self.bank.pk, document__external_id__in=self.ownerless)
            untagged = named.filter(pk__in=[passage.pk for passage in difference.added], tags=[])
            hide_facts(MemoryUnit.objects.filter(passage__in=untagged))
            hide_passages(untagged)
        if (
            difference.removed
        ):  # After the new facts, so that an entity which both versions name keeps its id.
            Passage.objects.filter(pk__in=[passage.pk for passage in difference.removed]).delete()
        for name, passages in difference.changed.items():
            Passage.objects.bulk_update(passages, [name], batch_size=500)
            if name in INHERITED:
                value: Any = Subquery(Passage.objects.filter(pk=OuterRef("passage_id")).values(name))
                if name == "tags":
                    value = Func(
                        value, "label_tags", template="hindsight_tag_set(%(expressions)s)", arg_joiner=" || "
                    )
                MemoryUnit.objects.filter(passage__in=passages).update(**{name: value})

        if touched:
            signals.facts_changed.send(None, bank_id=self.bank.pk)
        signals.announce(signals.retained, Document, bank_id=self.bank.pk, document_ids=list(self.passages))
        return Counter(
            facts_added=facts,
            passages_added=len(difference.added),
            passages_kept=difference.kept,
            passages_removed=len(difference.removed),
        )

    def record(self, difference: Difference) -> None:
        added = self.extraction.facts_by_document(difference.added)
        removed: dict[int, int] = {}
        if difference.removed:
            going = MemoryUnit.objects.filter(passage__in=difference.removed)
            removed.update(going.values_list("document").annotate(Count("pk")))
        record_all(
            [
                event(
                    self.bank.pk,
                    "retain",
                    document_id=document.external_id,
                    change="retain" if document.external_id in self.replaced else "append",
                    facts_added=added[document.external_id],
                    facts_removed=removed.get(document.pk, 0),
                )
                for document in difference.documents
            ]
        )
