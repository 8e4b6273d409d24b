"""From submitted items to passages, and from passages to stored facts."""

import time
import uuid
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from django.db.models import Q

from memory.conf import conf
from memory.errors import BadReply, ProviderError
from memory.events.recording import record_links
from memory.index.entities import link_entities, link_opening_names
from memory.index.indexing import Vectors, store_index
from memory.models import Bank, CausalLink, MemoryUnit, Passage, Supersession
from memory.models.copying import copy_in
from memory.models.deleting import delete_rows
from memory.retain.extraction import get_extractor
from memory.retain.facts import Fact, verbatim

GROUP = 256


def identity(passage: Passage) -> Hashable:
    """All that extraction depends on. Passages that agree in it have the same facts."""
    said = passage.spoken_text, passage.role, passage.timestamp, passage.timestamp and passage.utc_offset
    return *said, passage.context, passage.fact_type, passage.strategy, repr(passage.entities)


class Extraction:
    """The slow work on passages, begun outside any transaction and kept until it is stored."""

    def __init__(self, bank: Bank, seconds: float = float("inf")) -> None:
        self.bank = bank
        self.vectors = Vectors()
        self.stop_at = time.monotonic() + seconds
        self.outcomes: dict[object, list[Fact] | BadReply] = {}
        self.own: dict[object, Fact] = {}  # With an LLM, each passage in its own words.
        self.added: Counter[object] = Counter()
        self.attempted: set[object] = set()
        self.interruption: ProviderError | None = None

    def run(self, passages: Sequence[Passage]) -> None:
        """Passages that time or the provider leave undone are stored as they are, and extracted later."""
        passages = [passage for passage in passages if passage.pk not in self.attempted]
        self.attempted.update(passage.pk for passage in passages)
        self.outcomes.update((passage.pk, []) for passage in passages if not passage.holds_facts)
        passages = [passage for passage in passages if passage.holds_facts]
        if conf.uses_llm:
            self.own.update((passage.pk, verbatim(passage, search_only=True)) for passage in passages)
        extractor = get_extractor(self.bank)
        for start in range(0, len(passages), GROUP):
            if self.interruption or (start and time.monotonic() > self.stop_at):
                return
            group = passages[start : start + GROUP]
            try:
                for outcomes in extractor.extract(self.bank, group):
                    self.outcomes.update((passage.pk, outcome) for passage, outcome in outcomes)
                    if time.monotonic() > self.stop_at:
                        break
            except ProviderError as error:
                self.interruption = error
            try:
                self.embed(group)
            except ProviderError as error:
                if not conf.uses_llm:
                    raise
                self.interruption = error  # The facts are paid for. They are stored, and indexed later.

    def embed(self, passages: Sequence[Passage]) -> None:
        said = [(fact.text, passage.speaker) for passage in passages for fact in self.facts_of(passage)]
        self.vectors.add([text for text, _ in said], [speaker for _, speaker in said])

    def facts_of(self, passage: Passage) -> list[Fact]:
        """What was extracted, and beside it the passage itself, unless that is all that was extracted."""
        outcome, own = self.outcomes.get(passage.pk), self.own.get(passage.pk)
        facts = outcome if isinstance(outcome, list) else []
        return [*facts, own] if own and [fact.text for fact in facts] != [own.text] else facts

    def mark(self, passage: Passage) -> None:
        outcome = self.outcomes.get(passage.pk)
        passage.extracted, passage.searchable = isinstance(outcome, list), True
        passage.extraction_error = str(outcome)[:500] if isinstance(outcome, BadReply) else ""

    def store_late(self, passages: Sequence[Passage]) -> int:
        """For passages that were stored before they were extracted. The id of a passage's own unit stays."""
        stored = MemoryUnit.objects.filter(passage__in=passages, search_only=True)
        ids = dict(stored.values_list("passage", "pk"))
        as_facts = [p.pk for p in passages if p.extracted and self.own.get(p.pk) not in self.facts_of(p)]
        if replaced := ids.keys() & as_facts:
            delete_rows(stored.filter(passage__in=replaced))
        for pk in ids.keys() - replaced:
            self.own.pop(pk, None)
        return self.store(passages, {pk: ids[pk] for pk in replaced}) - len(replaced)

    def store(self, passages: Sequence[Passage], ids: Mapping[object, uuid.UUID] = {}) -> int:
        """Store the facts of saved passages. The caller holds the bank's lock."""
        units: dict[Fact, MemoryUnit] = {}
        named = {}
        for passage in passages:
            facts = self.facts_of(passage)
            self.added[passage.pk] = len(facts) - (passage.pk in ids)
            for fact in facts:
                units[fact] = unit = unit_for(fact, passage)
                if fact is facts[0]:
                    unit.pk = ids.get(passage.pk, unit.pk)
                unit.indexed = fact.text in self.vectors
                named[unit.pk] = [*fact.entities, *passage.entities]
        indexed = [unit for unit in units.values() if unit.indexed]
        self.vectors.mark(indexed)  # Before they are inserted, which saves updating them.
        copy_in(list(units.values()))
        link_entities(self.bank.pk, named)
        link_opening_names(self.bank.pk, [unit for fact, unit in units.items() if fact.by_rule])
        CausalLink.objects.bulk_create(
            CausalLink(cause=units[cause], effect=unit)
            for fact, unit in units.items()
            for cause in set(fact.caused_by)
            if cause in units and cause is not fact
        )
        if keyed := [unit.pk for unit in units.values() if unit.key]:  # A trigger has linked them.
            links = Supersession.objects.filter(Q(old__in=keyed) | Q(new__in=keyed))
            record_links(self.bank.pk, list(links.values_list("old", "new")), Supersession.Decider.KEY)
        store_index(indexed, self.vectors)
        return len(units)

    def facts_by_document(self, passages: Sequence[Passage]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for passage in passages:
            counts[passage.document.external_id] += self.added[passage.pk]
        return counts


def unit_for(fact: Fact, passage: Passage) -> MemoryUnit:
    return MemoryUnit(
        bank_id=passage.bank_id,
        document_id=passage.document_id,
        passage_id=passage.pk,
        position=passage.position,
        fact_type=passage.fact_type or fact.fact_type,
        text=fact.text,
        search_only=fact.search_only,
        speaker=passage.speaker,
        role=passage.role,
        context=passage.context,
        tags=sorted({*passage.tags, *fact.label_tags}),
        label_tags=fact.label_tags,
        metadata=passage.metadata,
        key=passage.key,
        observation_scopes=passage.observation_scopes,
        mentioned_at=passage.timestamp or passage.created_at,
        occurred_start=fact.occurred_start,
        occurred_end=fact.occurred_end or fact.occurred_start,
    )
