"""How this app joins in the memory app's work. Imported once the apps are ready."""

from typing import Any

from django.dispatch import receiver

from consolidation.archive.transfer import run_clone
from consolidation.mental_models import forgetting
from consolidation.mental_models.refresh import note_failure, run_refresh
from consolidation.mental_models.schedule import (
    join_other_retries,
    merge_refreshes,
    refresh_resolved,
    sweep_models,
)
from consolidation.observations.chain import submit_if_needed, sweep_backlogs
from consolidation.observations.payload import merge_payloads
from consolidation.observations.rounds import restore_facts_for_retry, run_round
from memory import signals
from memory.models.operations import redone
from memory.operations import queue
from memory.operations.kinds import KINDS, Kind

KINDS["consolidation"] = Kind(
    run_round, label="Consolidation", merge=merge_payloads, on_retry=restore_facts_for_retry, resolved=redone
)
# Each attempt may be paid for, and the model has a back-off of its own.
KINDS["refresh_mental_model"] = Kind(
    run_refresh,
    label="Refresh",
    deadline=900,
    outage_attempts=3,
    on_failure=note_failure,
    on_retry=join_other_retries,
    merge=merge_refreshes,
    resolved=refresh_resolved,
)
KINDS["clone_bank"] = Kind(run_clone, label="Clone")
# Records of what a request has done. They are never queued.
KINDS["export_bank"] = Kind(lambda lease: lease.write(queue.complete), label="Export")
KINDS["import_bank"] = Kind(lambda lease: lease.write(queue.complete), label="Import")

signals.facts_changed.connect(submit_if_needed)
signals.erasing.connect(forgetting.erase_versions)
signals.forgetting.connect(forgetting.forget_tags)
signals.correcting.connect(forgetting.withdraw_corrected)
signals.renamed.connect(forgetting.drop_origins)


@receiver(signals.ticked)
def sweep(**kwargs: Any) -> None:
    sweep_backlogs()  # First, so that a model waits for the chain which is about to start.
    sweep_models()
