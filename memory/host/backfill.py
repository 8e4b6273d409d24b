"""`hindsight_sync`: compare every row of the followed models with memory, and store the difference."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Concat, Now
from tqdm import tqdm

from memory.database import alias, atomic
from memory.errors import InvalidInput, Misconfigured
from memory.host import triggers
from memory.host.erasing import ERASE
from memory.host.followers import FOLLOWERS
from memory.host.following import Comparison, locked, mark_due
from memory.models import AsyncOperation, Document, FollowedRow
from memory.models.batches import in_batches
from memory.operations import leases, runner
from memory.operations.tick import recover_abandoned

# Large, so that each of many banks still gets a batch worth embedding.
BATCH = 1000
KINDS = ["retain", ERASE]
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class SyncResult:
    model: str
    errors: dict[str, str]  # By document id.
    queued: int = 0
    unchanged: int = 0
    removed: int = 0


def sync(labels: Sequence[str] = (), *, background: bool = False, progress: bool = False) -> list[SyncResult]:
    """Each batch commits by itself, so a run that is stopped loses nothing and the next skips what is done."""
    if not FOLLOWERS:
        raise Misconfigured("No model is followed. Put a class with @follow(Model) in an app's models.py.")
    for label in labels:
        if label.lower() not in FOLLOWERS:
            raise InvalidInput(f"{label} is not followed. These are: {', '.join(FOLLOWERS)}.")
    triggers.install()
    return [sync_model(label.lower(), background, progress) for label in labels or FOLLOWERS]


def sync_model(label: str, background: bool, progress: bool) -> SyncResult:
    rows = FOLLOWERS[label][0]._base_manager.using(alias())
    states = FollowedRow.objects.filter(model=label, path="")
    counts: Counter[str] = Counter()
    errors = {}

    def compare(some: QuerySet[FollowedRow]) -> None:
        comparison = Comparison(label, some).queue()
        comparison.save()
        counts.update(comparison.counts)
        errors.update(comparison.errors)

    if not background:
        finish_queued()  # What a stopped run left.
    with tqdm(total=rows.count(), desc=label, unit=" rows", disable=not progress) as bar:
        for keys in in_batches(rows, BATCH):
            with atomic():
                some = mark_due(label, keys)
                missing(some).update(digest="")
                compare(some)
            if not background:
                finish_queued()
            bar.update(len(keys))
    for pks in in_batches(states, BATCH):
        names = dict(states.filter(pk__in=pks).values_list("key", "pk"))
        gone = names.keys() - {str(pk) for pk in rows.filter(pk__in=names).values_list("pk", flat=True)}
        with atomic():
            compare(locked(states.filter(key__in=gone)))
    if not background:
        finish_queued()
    return SyncResult(label, errors, **counts)


def missing(states: QuerySet[FollowedRow]) -> QuerySet[FollowedRow]:
    """The rows whose last write is neither stored nor on its way. What was forgotten stays so."""
    document_id = Concat(OuterRef("model"), Value(":"), OuterRef("key"), output_field=FollowedRow.key.field)
    stored = Document.objects.filter(
        bank=OuterRef("bank_id"), external_id=document_id, replaced_at__gte=OuterRef("queued_at")
    )
    waiting = AsyncOperation.objects.in_flight().filter(bank=OuterRef("bank_id"), operation_type="retain")
    return states.filter(~Exists(stored), ~Exists(waiting), forgotten=False)


def finish_queued() -> None:
    """Work beside any running workers. A bank whose retains are backing off is left to them."""
    started = AsyncOperation.objects.filter(operation_type__in=KINDS).in_flight()
    ours = started.filter(pk__in=list(started.values_list("pk", flat=True)))
    backing_off = started.filter(bank=OuterRef("bank"), available_at__gt=Now())
    while ours.exclude(Exists(backing_off)).exists():
        if lease := leases.claim(KINDS):
            runner.run(lease)
        else:
            recover_abandoned()
            time.sleep(POLL_SECONDS)
