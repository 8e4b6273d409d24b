"""Planning with an LLM. The model judges meaning; order in time, and what may be lost, are decided here."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Max
from django.db.models.functions import Least
from pydantic import Field

from consolidation.observations.changes import MAX_TEXT
from consolidation.observations.missions import mission_for
from memory.errors import BadReply
from memory.models import Bank, MemoryUnit, ObservationSource
from memory.planning import Batch, Create, Delete, Plan, Planner, Update
from memory.providers.llm.calls import LLM
from memory.providers.llm.replies import Shape
from memory.text.grounding import all_known, among, grounded, marks, omits, swaps_a_word, vocabulary, words

SHOWN_LENGTH = 2000
KNOWN_SHARE = 1 / 4  # Of the words of a rewording.
INSTRUCTIONS = """\
You keep a memory's observations up to date. An observation is one lasting belief about one subject, in \
under 60 words and in the language of its facts. You get the current observations and new facts.
Create an observation for facts that none covers; facts that say the same share one. Pass over small talk.
Update an observation when a fact repeats it (leave text empty), adds detail to it, or contradicts it.
contradicts is true only if both cannot hold at once. Facts that are merely related both stay true.
On a contradiction, the later as_of holds now, whichever arrived last; on a tie, the one listed later. Write \
what holds now, then what held before, each with its date as YYYY-MM-DD.
Delete an observation only when another that you write takes its place, and cite the same facts for both.
Each entry cites the facts it rests on, and uses only what they and the observation it updates say."""
FORM = (
    '{"creates": [{"text": "", "source_fact_ids": ["f1"]}], '
    '"updates": [{"observation_id": "", "source_fact_ids": ["f1"], "contradicts": false, "text": ""}], '
    '"deletes": [{"observation_id": "", "source_fact_ids": ["f1"], "contradicts": false}]}'
)


class Created(Shape):
    text: str = Field(min_length=1, max_length=MAX_TEXT)
    source_fact_ids: list[str] = []


class Deleted(Shape):
    observation_id: str
    source_fact_ids: list[str] = Field(min_length=1)
    contradicts: bool = False


class Updated(Deleted):
    text: str = Field("", max_length=MAX_TEXT)


class Proposal(Shape):
    creates: list[Created] = []
    updates: list[Updated] = []
    deletes: list[Deleted] = []


def instructions(bank: Bank, scope: Sequence[str] = ()) -> str:
    mission = mission_for(bank, scope)
    return INSTRUCTIONS + (f"\n\nThe owner of this memory says what it is for: {mission}" if mission else "")


class LLMPlanner(Planner):
    def plan(self, batch: Batch) -> Plan:
        shown = Shown(batch)
        return LLM(batch.bank.pk, "consolidate").ask_json(
            instructions(batch.bank, batch.scope),
            shown.data(),
            lambda reply: Review(shown, Proposal.read(reply)).plan(),
            schema=shown.schema(),
            form=FORM,
            tries=3 if len(batch.facts) == 1 else 1,  # For more, the round's halving is the retry.
        )


def as_of(fact: MemoryUnit) -> datetime:
    """By when a fact held. A plan holds from when it was told, not from the day that it is for."""
    return min(fact.occurred_end or fact.mentioned_at, fact.mentioned_at)


class Shown:
    """The model sees short labels, never ids, so it has no way to name anything outside the batch."""

    def __init__(self, batch: Batch) -> None:
        in_order = sorted(batch.facts, key=lambda fact: (as_of(fact), fact.position, fact.created_at))
        self.facts = {f"f{n}": fact for n, fact in enumerate(in_order, 1)}
        self.observations = {f"o{n}": unit for n, unit in enumerate(batch.observations, 1)}
        links = ObservationSource.objects.filter(observation__in=batch.observations)
        latest = Max(Least("fact__occurred_end", "fact__mentioned_at"))
        self.dated: dict[uuid.UUID, datetime] = dict(links.values_list("observation").annotate(latest=latest))

    def as_of(self, unit: MemoryUnit) -> datetime:
        return self.dated.get(unit.pk) or as_of(unit)

    def data(self) -> dict[str, Any]:
        return {
            name: [
                {"id": label, "as_of": f"{self.as_of(unit):%Y-%m-%d %H:%M}", "text": unit.text[:SHOWN_LENGTH]}
                for label, unit in units.items()
            ]
            for name, units in (("observations", self.observations), ("facts", self.facts))
        }

    def schema(self) -> dict[str, Any]:
        """Where the server enforces it, a small model cannot cite a label that does not exist."""
        schema = Proposal.wire_schema()
        wanted = ["creates", *["updates", "deletes"] * bool(self.observations)]
        schema |= {"properties": {name: schema["properties"][name] for name in wanted}, "required": wanted}
        for entries in schema["properties"].values():
            for name, field in entries["items"]["properties"].items():
                if name.endswith(("_id", "_ids")):
                    labels = self.observations if name == "observation_id" else self.facts
                    field.get("items", field)["enum"] = list(labels)
        return schema

    def cited(self, entry: Created | Deleted) -> list[MemoryUnit]:
        """Oldest first. Small models cite nothing; with one fact shown, there is no doubt which is meant."""
        labels = set(entry.source_fact_ids or (self.facts if len(self.facts) == 1 else ()))
        if not labels or not labels <= self.facts.keys():
            raise BadReply(f"source_fact_ids must hold one or more of {', '.join(self.facts)}.")
        return [fact for label, fact in self.facts.items() if label in labels]

    def target(self, entry: Deleted) -> MemoryUnit:
        if entry.observation_id not in self.observations:
            raise BadReply("An observation_id is not among the observations shown.")
        return self.observations[entry.observation_id]


class Review:
    """Turns a proposal into a plan. Wording that invents or loses something gives way to the facts' own."""

    def __init__(self, shown: Shown, proposal: Proposal) -> None:
        self.shown, self.proposal = shown, proposal
        self.creates: list[Create] = []
        self.updates: list[Update] = []
        self.deletes: list[Delete] = []

    def plan(self) -> Plan:
        proposal = self.proposal
        for entry in (*proposal.updates, *proposal.deletes):
            self.shown.target(entry)
        reworded = {(entry.observation_id, entry.text) for entry in proposal.updates if entry.text}
        if len(reworded) > len(dict(reworded)):
            raise BadReply("An observation is reworded twice; give it one update.")
        deletes = proposal.deletes
        self.write(deletes)
        # A delete is judged by what is really written: the merge that it made way for may have been refused.
        while (allowed := [entry for entry in deletes if self.may_delete(entry)]) != deletes:
            self.write(deletes := allowed)
        for entry in deletes:  # Without an heir, the old belief and its history would go and nothing come.
            facts = self.shown.cited(entry)
            if not self.citing(facts):
                self.quote(facts)
        return Plan(self.creates, self.updates, self.deletes)

    def write(self, deletes: list[Deleted]) -> None:
        self.creates, self.updates = [], []
        self.deletes = [
            Delete(self.shown.target(entry).pk, ids(self.shown.cited(entry))) for entry in deletes
        ]
        for created in self.proposal.creates:
            self.create(created.text, self.shown.cited(created))
        for updated in self.proposal.updates:
            if all(entry.observation_id != updated.observation_id for entry in deletes):
                self.update(updated)

    def citing(self, facts: list[MemoryUnit]) -> list[Create | Update]:
        writes: list[Create | Update] = [*self.creates, *self.updates]
        return [write for write in writes if not set(ids(facts)).isdisjoint(write.source_ids)]

    def may_delete(self, entry: Deleted) -> bool:
        old, facts = self.shown.target(entry), self.shown.cited(entry)
        merged = any(keeps(write.text or "", old, facts) for write in self.citing(facts))
        return merged or (entry.contradicts and not self.is_late(facts, old))

    def is_late(self, facts: list[MemoryUnit], old: MemoryUnit) -> bool:
        return as_of(facts[-1]) < self.shown.as_of(old)

    def rests_on(self, text: str, facts: list[MemoryUnit], *others: MemoryUnit) -> bool:
        """Text taken from an uncited memory would outlive that memory's deletion."""
        replaced = {d.observation_id for d in self.deletes if not set(ids(facts)).isdisjoint(d.source_ids)}
        units = [*facts, *others, *(unit for unit in self.shown.observations.values() if unit.pk in replaced)]
        days = [
            day for unit in units for day in (self.shown.as_of(unit), unit.occurred_start, unit.occurred_end)
        ]
        known = vocabulary([f"{unit.speaker} {unit.text}" for unit in units], days)
        return grounded(text, known, KNOWN_SHARE) and not (
            len(units) == 1 and swaps_a_word(text, units[0].text)
        )

    def quote(self, facts: list[MemoryUnit]) -> None:
        self.creates += [Create(fact.text[:MAX_TEXT], [fact.pk]) for fact in facts]

    def create(self, text: str, facts: list[MemoryUnit]) -> None:
        *earlier, latest = facts
        told = [fact for fact in facts if tells(text, fact)]
        if told and self.rests_on(text, told) and not omits(text, latest.text, [f.text for f in earlier]):
            self.creates.append(Create(text, ids(told)))
            self.quote([fact for fact in facts if fact not in told])
        else:
            self.quote(facts)

    def update(self, entry: Updated) -> None:
        old, facts = self.shown.target(entry), self.shown.cited(entry)
        text: str | None = entry.text
        reworded = entry.text not in ("", old.text)
        untold = omits(entry.text or old.text, facts[-1].text, [old.text])
        sound = reworded and not untold and self.rests_on(entry.text, facts, old)
        whole = sound and keeps(entry.text, old, facts)
        if not entry.contradicts:
            # With no conflict, what was believed stays believed; and a new name or number confirms nothing.
            if untold or (reworded and not whole):
                return self.create(entry.text, facts)
            text, reason = (text, "Refined by new facts.") if reworded else (None, "Confirmed by new facts.")
        elif self.is_late(facts, old):
            reason = "An earlier state came to light."
            if not whole:
                text = f"{old.text} Earlier ({as_of(facts[-1]):%Y-%m-%d}): {facts[-1].text}"
                text = text if len(text) <= SHOWN_LENGTH else None
        else:
            text, reason = text if sound else facts[-1].text[:MAX_TEXT], "Superseded by a later fact."
        return self.updates.append(Update(old.pk, text, ids(facts), reason))


def ids(units: Sequence[MemoryUnit]) -> list[uuid.UUID]:
    return [unit.pk for unit in units]


def tells(text: str, fact: MemoryUnit) -> bool:
    """Small models cite every fact that they are shown, and an observation stands in for its sources."""
    ours, theirs = vocabulary([text]), vocabulary([f"{fact.speaker} {fact.text}"])
    return bool(text) and len(among(ours, theirs)) >= KNOWN_SHARE * min(len(ours), len(theirs))


def keeps(text: str, old: MemoryUnit, facts: list[MemoryUnit]) -> bool:
    """Whether `text` still says what sets the observation apart from the new facts."""
    new = vocabulary([text])
    distinct = words(old.text) - vocabulary(fact.text for fact in facts)
    return bool(text) and all_known(marks(old.text), new) and 2 * len(among(distinct, new)) >= len(distinct)
