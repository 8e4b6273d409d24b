"""Writing a batch's changes, in every one of its scopes, in the caller's transaction."""

import uuid
from collections import Counter
from collections.abc import Sequence

from django.db.models.functions import Now

from consolidation.observations.changes import Changes, Write
from consolidation.observations.gather import REPEATED
from memory.index.indexing import Vectors, replace_index, store_index
from memory.models import MemoryUnit, ObservationHistory, ObservationSource

KEPT_REWORDINGS = 200
KEPT_REPEATS = 50


class Changed(Exception):
    """Something that the plan rests on is no longer as it was read."""


def apply(
    facts: Sequence[MemoryUnit], scopes: Sequence[Changes], vectors: Vectors | None, judged: bool
) -> Counter[str]:
    """The caller holds the bank's lock."""
    check_unchanged(scopes)
    counts: Counter[str] = Counter()
    done = {fact.pk for fact in facts}
    doomed = [observation.pk for changes in scopes for observation in changes.deletes]
    links = list(ObservationSource.objects.filter(observation__in=doomed).values_list("observation", "fact"))
    inherited = list(ObservationHistory.objects.filter(observation__in=doomed).order_by("pk"))
    delete(doomed, [fact for _, fact in links])
    created: list[MemoryUnit] = []
    reindexed: list[MemoryUnit] = []
    sources, history = [], []
    for changes in scopes:
        for write in changes.writes:
            observation = update(write) if write.current else new_observation(write, changes)
            if observation is None:
                # Delete beats update. But if someone else removed it, its facts are still to be planned.
                if write.current not in changes.deletes:
                    done -= write.facts.keys()
                continue
            counts["observations_updated" if write.current else "observations_created"] += 1
            if write.needs_index:
                (reindexed if write.current else created).append(observation)
            absorbed = {old.pk for old in write.absorbs}
            cited = {*write.facts, *(fact for old, fact in links if old in absorbed)}
            sources += [ObservationSource(observation_id=observation.pk, fact_id=fact) for fact in cited]
            past = [entry for entry in inherited if entry.observation_id in absorbed]
            history += [handed_down(entry, observation) for entry in past]
            history += [handed_down(old, observation) for old in write.absorbs]
    if vectors:
        MemoryUnit.objects.bulk_create(created)
        store_index(created, vectors)
        replace_index(reindexed, vectors)
    ObservationSource.objects.bulk_create(sources, ignore_conflicts=True)
    ObservationHistory.objects.bulk_create(history)
    counts["observations_deleted"] += len(doomed)
    counts["facts"] = MemoryUnit.objects.filter(pk__in=done).update(consolidated_at=Now(), judged=judged)
    return counts


def check_unchanged(scopes: Sequence[Changes]) -> None:
    """A raw edit that is still waiting for the bank's lock is not seen here; its trigger withdraws our work."""
    read = {pk: unit.updated_at for changes in scopes for pk, unit in changes.gathered.units.items()}
    now = dict(MemoryUnit.objects.filter(pk__in=read).values_list("pk", "updated_at"))
    for changes in scopes:
        for pk, unit in changes.gathered.units.items():
            if pk in now:
                if now[pk] != read[pk]:
                    raise Changed
            elif unit.fact_type != "observation" or unit in changes.deletes:
                raise Changed


def delete(observations: list[uuid.UUID], sources: list[uuid.UUID]) -> None:
    """The trigger requeues the sources of any deleted observation. Those of a superseded one stay done."""
    if observations:
        settled = list(
            MemoryUnit.objects.filter(pk__in=sources).exclude(consolidated_at=None).only("consolidated_at")
        )
        MemoryUnit.objects.filter(pk__in=observations).delete()
        MemoryUnit.objects.bulk_update(settled, ["consolidated_at"], batch_size=500)


def new_observation(write: Write, changes: Changes) -> MemoryUnit:
    batch = changes.gathered.batch
    return MemoryUnit(
        bank_id=batch.bank.pk,
        fact_type="observation",
        text=write.text,
        tags=list(batch.scope),
        proof_count=len(write.facts),
        indexed=True,
        **write.dates,
    )


def update(write: Write) -> MemoryUnit | None:
    current = write.current
    assert current is not None
    known = set(current.source_links.filter(fact__in=write.facts).values_list("fact", flat=True))
    added = [pk for pk in write.facts if pk not in known]
    if added or write.text != current.text:
        if not ObservationHistory.objects.record(current, added_sources=added, reason=write.reason):
            return None
        if current.proof_count > KEPT_REPEATS:
            prune(current)
    fields = {"text": write.text, **write.dates}
    MemoryUnit.objects.filter(pk=current.pk).update(**fields)
    return MemoryUnit(id=current.pk, bank_id=current.bank_id, **fields)


def prune(observation: MemoryUnit) -> None:
    """Mere repeats never push an old wording out."""
    entries = observation.history.order_by("-pk").values("pk")
    for old in (
        entries.filter(reason=REPEATED)[KEPT_REPEATS:],
        entries.exclude(reason=REPEATED)[KEPT_REWORDINGS:],
    ):
        ObservationHistory.objects.filter(pk__in=old).delete()


def handed_down(old: MemoryUnit | ObservationHistory, heir: MemoryUnit) -> ObservationHistory:
    names = ["text", "proof_count", "mentioned_at", "occurred_start", "occurred_end"]
    if isinstance(old, ObservationHistory):
        names += ["added_sources", "reason", "changed_at"]
    values = {"reason": "Replaced by this observation.", **{name: getattr(old, name) for name in names}}
    return ObservationHistory(observation_id=heir.pk, **values)
