"""What a judge found in a batch of facts, and storing it."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q

from consolidation.changes.pairing import Pair
from consolidation.changes.statements import Statement
from consolidation.changes.verdicts import Judgement, Verdict
from memory.editing.superseding import Link, link
from memory.models import MemoryUnit, PossibleChange, Supersession

# Links that release 1.1 made by its lists of words. They stand only until their later fact is judged.
UNJUDGED_LINKS = Q(decided_by=Supersession.Decider.MODEL, confidence=None, undone_at=None)
Paraphrases = dict[uuid.UUID, list[MemoryUnit]]
Ended = dict[uuid.UUID, list[tuple[int, int, datetime]]]  # By fact: which characters were replaced, and when.


@dataclass(frozen=True)
class Change:
    old: Statement
    new: MemoryUnit
    judgement: Judgement


@dataclass
class Findings:
    decider: str
    facts: list[MemoryUnit]
    statements: Callable[[MemoryUnit], list[Statement]]
    changes: list[Change] = field(default_factory=list)
    possible: dict[tuple[MemoryUnit, MemoryUnit], float] = field(default_factory=dict)  # By (old, new).
    open: list[Pair] = field(default_factory=list)  # For a second judge.
    paraphrases: Paraphrases = field(default_factory=lambda: defaultdict(list))

    def links(self) -> Iterator[Link]:
        """One for each pair of facts: whole if every statement of the old is replaced, or else for the surest."""
        by_facts = defaultdict(list)
        for change in self.changes:
            by_facts[change.old.fact, change.new].append(change)
        for (old, new), changes in by_facts.items():
            surest = max(changes, key=lambda change: change.judgement.confidence)
            whole = {change.old for change in changes} >= set(self.statements(old))
            span = () if whole else (surest.old.start, surest.old.end)
            verdict, confidence = surest.judgement
            yield Link(old.pk, new.pk, confidence, verdict == Verdict.TAKES_BACK, *span)

    def store(self) -> int:
        """For the facts that still say what was judged. Returns how many links. The caller holds the bank's lock."""
        read = {*self.facts, *(fact for pair in self.possible for fact in pair)}
        read |= {fact for change in self.changes for fact in (change.old.fact, change.new)}
        now = set(
            MemoryUnit.objects.filter(pk__in=[fact.pk for fact in read]).values_list("pk", "updated_at")
        )
        unchanged = {fact.pk for fact in read if (fact.pk, fact.updated_at) in now}
        Supersession.objects.filter(UNJUDGED_LINKS, new__in=self.facts).delete()
        PossibleChange.objects.bulk_create(
            (
                PossibleChange(old=old, new=new, confidence=confidence)
                for (old, new), confidence in self.possible.items()
                if unchanged >= {old.pk, new.pk}
            ),
            ignore_conflicts=True,
        )
        return link([each for each in self.links() if unchanged >= {each.old_id, each.new_id}], self.decider)


def standing_links(facts: Iterable[MemoryUnit]) -> Ended:
    lengths = {fact.pk: len(fact.text) for fact in facts}
    links = Supersession.objects.in_force().exclude(UNJUDGED_LINKS).filter(old__in=lengths)
    ended: Ended = defaultdict(list)
    for old, start, end, said in links.values_list("old", "start", "end", "new__mentioned_at"):
        ended[old].append((start or 0, end or lengths[old], said))
    return ended
