"""Keeping observations up with the links between their facts, in the transaction that applies a batch.

A replaced fact is an observation's history, not its proof. It stops being a source only while a chain of links
leads from it to one, because the removal of a link is what withdraws a history that quotes it.
"""

import uuid
from collections import Counter
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q

from consolidation.observations.apply import delete, handed_down, prune
from consolidation.observations.gather import in_scope
from memory.database import telling_triggers
from memory.editing.superseding import Link, link, said_order
from memory.index.indexing import copy_index
from memory.models import MemoryUnit, ObservationHistory, ObservationSource, Supersession

REPLACED = "Superseded by a later fact."
RETIRING = "retiring"  # Meanwhile the loss of a source does not withdraw its observation.


def follow_links(facts: Collection[uuid.UUID]) -> Counter[str]:
    """Bring up to date the observations of these facts, and of the facts that they replace."""
    links = Supersession.objects.whole()
    replaced = list(links.filter(Q(old__in=facts) | Q(new__in=facts)).values_list("old", flat=True))
    counts: Counter[str] = Counter()
    if not replaced:
        return counts
    affected = MemoryUnit.objects.filter(source_links__fact__in=replaced).order_by("mentioned_at")
    for pk in dict.fromkeys(affected.values_list("pk", flat=True)):
        observation: MemoryUnit | None = MemoryUnit.objects.filter(pk=pk).first()
        while observation:
            retire_replaced_sources(observation)
            if observation := move_on(observation):
                counts["observations_updated"] += 1
    return counts


def retire_replaced_sources(observation: MemoryUnit) -> None:
    """Those whose successor is a source too."""
    sources = ObservationSource.objects.filter(observation=observation)
    succeeded = Supersession.objects.changing().filter(old=OuterRef("fact"), new__in=sources.values("fact"))
    with telling_triggers(RETIRING):
        retired, _ = sources.filter(Exists(succeeded)).delete()
    if retired:
        observation.proof_count = sources.count()
        MemoryUnit.objects.filter(pk=observation.pk).update(proof_count=observation.proof_count)


def move_on(observation: MemoryUnit) -> MemoryUnit | None:
    """If it only quotes facts that are replaced, it takes their successor's words. Returns what says them now."""
    sources = sorted(observation.sources.all(), key=said_order)
    if all(fact.text != observation.text for fact in sources):  # A planner wrote it, and is to reword it.
        return None
    successor = common_successor(sources)
    if not successor or {*successor.tags} not in [{*fact.tags} for fact in sources]:
        return None  # Words that were said under another label stay there.
    scope = in_scope(observation.bank_id, tuple(observation.tags))
    if heir := scope.filter(source_links__fact=successor).exclude(pk=observation.pk).first():
        past: list[ObservationHistory | MemoryUnit] = [*observation.history.order_by("pk"), observation]
        ObservationHistory.objects.bulk_create(handed_down(entry, heir) for entry in past)
        delete([observation.pk], [fact.pk for fact in sources])
        return heir
    ObservationHistory.objects.record(observation, added_sources=[successor.pk], reason=REPLACED)
    prune(observation)
    with telling_triggers(RETIRING):
        observation.source_links.all().delete()
    ObservationSource.objects.create(observation=observation, fact=successor)
    names = ("text", "mentioned_at", "occurred_start", "occurred_end")
    row = MemoryUnit.objects.filter(pk=observation.pk)
    row.update(proof_count=1, **{name: getattr(successor, name) for name in names})
    copy_index(successor, observation)
    return row.get()


def common_successor(sources: list[MemoryUnit]) -> MemoryUnit | None:
    """The fact that replaced all of `sources`. They say the same, so a link from one is extended to the others."""
    links = Supersession.objects.whole().filter(old__in=sources).select_related("new")
    outward = links.filter(new__consolidated_at__isnull=False).exclude(new__in=sources)
    last = outward.order_by("new__mentioned_at").last()
    if not last:
        return None
    unlinked = {fact.pk for fact in sources} - set(links.values_list("old", flat=True))
    if last.decided_by != Supersession.Decider.KEY:  # A key speaks only for the facts that have it.
        link(
            [
                Link(fact.pk, last.new_id, last.confidence, last.takes_back)
                for fact in sources
                if fact.pk in unlinked and not fact.key
            ],
            last.decided_by,
        )
    wanted = {fact.pk for fact in sources}
    earlier = Supersession.objects.whole().reached([last.new_id], backwards=True, enough=wanted.issubset)
    return last.new if wanted <= earlier else None
