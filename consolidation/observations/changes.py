"""Checking a whole plan, and turning it into the changes to write."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from consolidation.observations.gather import REPEATED, Gathered, observed
from memory.errors import BadReply
from memory.index.indexing import fingerprint
from memory.inputs.values import clean_text
from memory.models import MemoryUnit
from memory.planning import Plan

MAX_TEXT = 4000


@dataclass
class Write:
    """One observation to create or update."""

    current: MemoryUnit | None
    text: str
    facts: dict[uuid.UUID, MemoryUnit] = field(default_factory=dict)
    reason: str = ""
    absorbs: list[MemoryUnit] = field(default_factory=list)

    @property
    def dates(self) -> dict[str, object]:
        parts = [*self.facts.values(), *self.absorbs, *([self.current] if self.current else [])]
        return {
            "mentioned_at": max(part.mentioned_at for part in parts),
            "occurred_start": min(
                (part.occurred_start for part in parts if part.occurred_start), default=None
            ),
            "occurred_end": max((part.occurred_end for part in parts if part.occurred_end), default=None),
        }

    @property
    def needs_index(self) -> bool:
        old = self.current
        return old is None or (old.text, old.occurred_start) != (self.text, self.dates["occurred_start"])


@dataclass
class Changes:
    gathered: Gathered
    writes: list[Write]
    deletes: list[MemoryUnit]


def validate(plan: Plan, gathered: Gathered) -> None:
    """A plan may cite only the facts, and touch only the observations, that it was shown."""
    facts = {fact.pk for fact in gathered.batch.facts}
    observations = {observation.pk for observation in gathered.batch.observations}
    targets = [*(u.observation_id for u in plan.updates), *(d.observation_id for d in plan.deletes)]
    if not observations.issuperset(targets):
        raise BadReply("The plan touches something that is not among the observations it was shown.")
    cited = [*(c.source_ids for c in plan.creates), *(u.source_ids for u in plan.updates)]
    if not all(cited):
        raise BadReply("The plan writes an observation that cites no fact.")
    if not all(facts.issuperset(ids) for ids in (*cited, *(d.source_ids for d in plan.deletes))):
        raise BadReply("The plan cites something that is not among the facts it was shown.")
    texts = [*(c.text for c in plan.creates), *(u.text for u in plan.updates if u.text is not None)]
    if not all(isinstance(text, str) and 0 < len(clean_text(text).strip()) <= MAX_TEXT for text in texts):
        raise BadReply(f"The plan writes an observation with no text, or with over {MAX_TEXT} characters.")


def changes_for(plan: Plan, gathered: Gathered) -> Changes:
    validate(plan, gathered)
    batch, units = gathered.batch, gathered.units
    deletes = {delete.observation_id: delete for delete in plan.deletes}
    writes: dict[object, Write] = {}

    def cite(write: Write, ids: Iterable[uuid.UUID]) -> None:
        for pk in ids:
            write.facts.update((fact.pk, fact) for fact in (units[pk], *proofs(batch.repeats.get(pk, ()))))

    for update in (*gathered.reinforcements, *plan.updates):
        current, sources = units[update.observation_id], list(update.source_ids)
        only_confirms = update.text in (None, current.text)
        if only_confirms and not (sources := [fact.pk for fact in proofs(units[pk] for pk in sources)]):
            continue
        write = writes.setdefault(current.pk, Write(current, current.text))
        write.text = write.text if update.text is None else clean_text(update.text).strip()
        write.reason = clean_text(update.reason)[:1000]
        cite(write, sources)

    drafts = [Write(None, clean_text(create.text).strip()) for create in plan.creates]
    for draft, create in zip(drafts, plan.creates, strict=True):
        cite(draft, create.source_ids)
    for draft, mark, twin in twins(gathered, drafts):
        # Wording that the scope already holds adds proof to it, and makes no sibling.
        if twin and twin.pk not in deletes:
            if not proofs(draft.facts.values()):
                continue
            twin = units.setdefault(twin.pk, twin)
            write = writes.setdefault(twin.pk, Write(twin, draft.text, reason=REPEATED))
        else:
            write = writes.setdefault((draft.text, mark), draft)
        write.facts.update(draft.facts)

    for pk, delete in deletes.items():
        for key, write in writes.items():
            if key not in deletes and not write.facts.keys().isdisjoint(delete.source_ids):
                write.absorbs.append(units[pk])
    return Changes(gathered, list(writes.values()), [units[pk] for pk in deletes])


def proofs(repeats: Iterable[MemoryUnit]) -> list[MemoryUnit]:
    """An assistant that says a thing again may only be reading its own guess back."""
    return [fact for fact in repeats if not fact.by_assistant]


def twins(gathered: Gathered, drafts: list[Write]) -> Iterator[tuple[Write, int, MemoryUnit | None]]:
    """Each draft, its fingerprint, and an observation in its very words: shown, of its day, or undated."""
    batch, bank_id = gathered.batch, gathered.batch.bank.pk
    dated = [fingerprint(MemoryUnit(bank_id=bank_id, text=draft.text, **draft.dates)) for draft in drafts]
    undated = [fingerprint(MemoryUnit(bank_id=bank_id, text=draft.text)) for draft in drafts]
    found = observed(bank_id, batch.scope, gathered.sightings.possible(batch.scope, {*dated, *undated}))
    for draft, key, plain in zip(drafts, dated, undated, strict=True):
        candidates = (*batch.observations, *found.get(key, ()), *found.get(plain, ()))
        yield draft, key, next((unit for unit in candidates if unit.text == draft.text), None)
