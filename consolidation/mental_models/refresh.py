"""The refresh operation."""

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, Now

from consolidation.mental_models import schedule
from consolidation.mental_models.definitions import archive
from consolidation.mental_models.drafts import draft
from consolidation.mental_models.schedule import payload_of
from consolidation.models import MentalModel
from consolidation.models.mental_models import QUESTION
from memory import signals
from memory.erasing.origins import origins_of
from memory.events.recording import record
from memory.index.reindex import reindex_slice
from memory.models import AsyncOperation, MemoryUnit
from memory.operations import queue
from memory.operations.leases import Lease


def run_refresh(lease: Lease) -> None:
    bank_id, payload = lease.operation.bank_id, payload_of(lease.operation)
    row = MentalModel.objects.filter(bank_id=bank_id, pk=payload["mental_model_id"])
    # The revision is noted before any memory is read. Whatever commits later leaves the model stale.
    noted = row.with_staleness().annotate(revision=Coalesce("bank__counter__revision", 0), question=QUESTION)
    if not (model := noted.select_related("bank").first()):
        return lease.write(lambda operation: queue.complete(operation, outcome="model deleted"))
    if payload.get("only_if_stale") and not model.is_stale:
        return lease.write(lambda operation: finish(operation, row, outcome="already fresh"))
    automatic = lease.operation.dedupe_key == schedule.lock_key(model)
    if automatic and (until := schedule.parked_until(model)):
        lease.write(lambda operation: queue.requeue(operation, reason=schedule.PARKED, until=until))
        return None
    # A unit written through the ORM has bumped the revision, but cannot be found until it is indexed.
    unindexed = MemoryUnit.objects.visible(bank_id, model.scope).filter(indexed=False)
    while unindexed.exists():
        reindex_slice(lease, unindexed)
    written = draft(model, full=payload.get("full", False))

    def save(operation: AsyncOperation) -> None:
        if not (current := row.select_for_update(no_key=True).first()):
            return queue.complete(operation, outcome="model deleted")
        changed = written.content != current.content
        if changed:
            archive(current)
        row.update(
            content=written.content,
            evidence=written.evidence,
            note=written.note,
            extractive=written.extractive,
            seen_revision=model.revision,
            answered=model.question,
            last_refreshed_at=Now(),
            stale_since=None,
            refresh_failures=0,
            last_refresh_failed_at=None,
            **origins_of(written.evidence),
        )
        record(bank_id, "refresh", id=str(model.pk), changed=changed, evidence=len(written.evidence))
        signals.announce(
            signals.refreshed, MentalModel, bank_id=bank_id, operation_id=operation.pk, mental_model=row.get()
        )
        return finish(
            operation,
            row,
            outcome="written" if changed else "unchanged",
            mode=written.mode,
            note=written.note,
        )

    return lease.write(save)


def finish(operation: AsyncOperation, row: QuerySet[MentalModel], **result: str) -> None:
    """A write that landed meanwhile was deduplicated into this very operation, so it is queued again here."""
    queue.advance(operation, 1, 1)
    queue.complete(operation, **result)
    schedule.submit_due(
        schedule.unattended_models().filter(pk__in=row.values("pk"), refresh_after_consolidation=True)
    )


def note_failure(operation: AsyncOperation) -> None:
    MentalModel.objects.filter(pk=payload_of(operation)["mental_model_id"]).update(
        refresh_failures=F("refresh_failures") + 1, last_refresh_failed_at=Now()
    )
