"""From submitted items to passages, and from passages to stored facts."""

import time
from collections import Counter
from collections.abc import Hashable, Sequence

from django.db.models import Q

from memory.conf import conf
from memory.errors import BadReply, ProviderError
from memory.events.recording import record_links
from memory.index.entities import link_entities
from memory.index.indexing import Vectors, store_index
from memory.models import Bank, CausalLink, MemoryUnit, Passage, Supersession
from memory.models.copying import copy_in
from memory.retain.extraction import get_extractor
from memory.retain.facts import Fact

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
        self.attempted: set[object] = set()
        self.interruption: ProviderError | None = None

    def run(self, passages: Sequence[Passage]) -> None:
        """Passages that time or the provider leave undone are stored without facts, and extracted later."""
        passages = [passage for passage in passages if passage.pk not in self.attempted]
        self.attempted.update(passage.pk for passage in passages)
        self.outcomes.update((passage.pk, []) for passage in passages if not passage.holds_facts)
        passages = [passage for passage in passages if passage.holds_facts]
        extractor = get_extractor(self.bank)
        for start in range(0, len(passages), GROUP):
            if self.interruption or (start and time.monotonic() > self.stop_at):
                return
            texts: list[str] = []
            speakers: list[str] = []
            try:
                for outcomes in extractor.extract(self.bank, passages[start : start + GROUP]):
                    for passage, outcome in outcomes:
                        self.outcomes[passage.pk] = outcome
                        if not isinstance(outcome, BadReply):
                            texts += [fact.text for fact in outcome]
                            speakers += [passage.speaker] * len(outcome)
                    if time.monotonic() > self.stop_at:
                        break
            except ProviderError as error:
                self.interruption = error
            try:
                self.vectors.add(texts, speakers)
            except ProviderError as error:
                if not conf.uses_llm:
                    raise
                self.interruption = error  # The facts are paid for. They are stored, and indexed later.

    def mark(self, passage: Passage) -> None:
        outcome = self.outcomes.get(passage.pk)
        passage.extracted = isinstance(outcome, list)
        passage.extraction_error = str(outcome)[:500] if isinstance(outcome, BadReply) else ""

    def store(self, passages: Sequence[Passage]) -> int:
        """Store the facts of saved passages. The caller holds the bank's lock."""
        units: dict[Fact, MemoryUnit] = {}
        named = {}
        for passage in passages:
            outcome = self.outcomes.get(passage.pk)
            for fact in outcome if isinstance(outcome, list) else ():
                units[fact] = unit = unit_for(fact, passage)
                unit.indexed = fact.text in self.vectors
                named[unit.pk] = [*fact.entities, *passage.entities]
        indexed = [unit for unit in units.values() if unit.indexed]
        self.vectors.mark(indexed)  # Before they are inserted, which saves updating them.
        copy_in(list(units.values()))
        link_entities(self.bank.pk, named)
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
            outcome = self.outcomes.get(passage.pk)
            counts[passage.document.external_id] += len(outcome) if isinstance(outcome, list) else 0
        return counts


def unit_for(fact: Fact, passage: Passage) -> MemoryUnit:
    return MemoryUnit(
        bank_id=passage.bank_id,
        document_id=passage.document_id,
        passage_id=passage.pk,
        position=passage.position,
        fact_type=passage.fact_type or fact.fact_type,
        text=fact.text,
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
