"""Comparing the passages that were sent with those that are stored. Nothing here writes.

Writes take effect in the order of `submitted_at`, even if a queued one runs after a later one.
"""

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memory.models import Document, ErasedPassages, Passage
from memory.retain.corrected import with_corrections
from memory.retain.erased import erased_from, without_erased
from memory.retain.items import Submitted

# What a kept passage may change without being extracted again, and which of those its facts carry.
INHERITED = ("position", "tags", "metadata", "observation_scopes", "key")
MUTABLE = (*INHERITED, "text", "starts_item")
EARLIER_TURNS = 2  # So many of the passages before it are shown to an LLM with a turn.

Sent = tuple[Submitted, list[Passage]]


def compare(bank_id: str, sent: Sequence[Sent], submitted_at: datetime) -> "Difference":
    names = [entry["document_id"] for entry, _ in sent]
    stored = {d.external_id: d for d in Document.objects.filter(bank=bank_id, external_id__in=names)}
    replaced = [entry["document_id"] for entry, _ in sent if not entry["append"]]
    erased = erased_from(bank_id, [*replaced, *(e["document_id"] for e, _ in sent if e.get("revised"))])
    old: dict[int, list[Passage]] = defaultdict(list)
    if known := [stored[name] for name in replaced if name in stored]:
        for passage in Passage.objects.filter(document__in=known).order_by("position"):
            old[passage.document_id].append(passage)
    difference = Difference(submitted_at)
    for name, (entry, new) in zip(names, sent, strict=True):
        document = stored.get(name) or Document(bank_id=bank_id, external_id=name)
        if document.replaced_at and document.replaced_at > submitted_at:
            continue
        difference.documents.append((document, entry))
        for passage in new:
            passage.document = document
        if not entry["append"]:
            if name in erased:
                rest = without_erased(erased[name], old[document.pk], new, entry["cut"])
                new = rest if rest or document.pk else new  # Erased whole, and sent as it was: a new write.
            difference.replace(document, old[document.pk], new, entry.get("incomplete", False))
        elif ids := entry.get("revised"):
            difference.revise(document, ids, new, erased.get(name))
        else:
            difference.append(document, new)
    return difference


def identity(passage: Passage) -> Hashable:
    """All that extraction depends on. Passages that agree in it have the same facts."""
    said = passage.spoken_text, passage.role, passage.timestamp, passage.timestamp and passage.utc_offset
    return *said, passage.context, passage.fact_type, passage.strategy, repr(passage.entities)


@dataclass
class Difference:
    submitted_at: datetime
    documents: list[tuple[Document, Submitted]] = field(default_factory=list)
    added: list[Passage] = field(default_factory=list)
    removed: list[Passage] = field(default_factory=list)
    changed: dict[str, list[Passage]] = field(default_factory=lambda: defaultdict(list))
    kept: int = 0

    def keep(self, passage: Passage, **values: object) -> None:
        self.kept += 1
        for name, value in values.items():
            if getattr(passage, name) != value:
                setattr(passage, name, value)
                self.changed[name].append(passage)

    def place(self, passages: Iterable[Passage], start: int) -> None:
        """Number them in this order. Those that are not yet stored are added."""
        for position, passage in enumerate(passages, start):
            if passage._state.adding:
                passage.position = position
                self.added.append(passage)
            else:
                self.keep(passage, position=position)

    def append(self, document: Document, new: list[Passage]) -> None:
        last = document.passages.order_by("position").last() if document.pk else None
        start, later = last.position + 1 if last else 0, []
        if last and last.created_at > self.submitted_at:
            later = list(document.passages.filter(created_at__gt=self.submitted_at).order_by("position"))
            start = later[0].position
        self.place([*new, *later], start)
        document.tags = sorted({*document.tags, *(tag for passage in new for tag in passage.tags)})

    def revise(
        self, document: Document, ids: list[str], new: list[Passage], erased: ErasedPassages | None
    ) -> None:
        """An edited message keeps its place and time, and what was erased from it stays out. The rest is appended."""
        old = list(document.passages.filter(metadata__id__in=ids).order_by("position")) if document.pk else []
        edited = [passage for passage in new if passage.metadata.get("id") in ids]
        others = [passage for passage in new if passage.metadata.get("id") not in ids]
        if erased:
            edited = without_erased(erased, old, edited, ())
        if not old:
            self.append(document, [*edited, *others])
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
        self.place(sorted(places, key=places.__getitem__), old[0].position)
        self.removed += [passage for passage in old if passage not in places]

    def replace(self, document: Document, old: list[Passage], new: list[Passage], incomplete: bool) -> None:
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
            values = {name: getattr(passage, name) for name in MUTABLE}
            if earlier:
                self.keep(earlier, **values)
            elif twins := reusable.get(identity(passage)):
                self.keep(twins.popleft(), **values, words=passage.words)
            elif (same := corrected.pop(passage.spoken_text, None)) and same in reusable[identity(same)]:
                reusable[identity(same)].remove(same)
                self.keep(same, **values, words=passage.words)
            else:
                self.added.append(passage)
        missing = [passage for passages in reusable.values() for passage in passages]
        if incomplete:
            later = sorted([*missing, *later], key=lambda passage: passage.position)
        else:
            self.removed += missing
        self.place(later, len(pairs))
        document.tags = sorted({tag for passage in (*new, *later) for tag in passage.tags})
        document.replaced_at = self.submitted_at
