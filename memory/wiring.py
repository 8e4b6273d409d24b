"""This app's operation types and receivers. Imported once the apps are ready."""

from django.db.models.signals import post_save

from memory import signals
from memory.editing.reprocess import REPROCESS, run_reprocess, try_failed_again
from memory.erasing import background
from memory.erasing.erasure import DELETE, FORGET
from memory.host import following
from memory.host.erasing import ERASE, run_erase
from memory.index.reindex import run_reindex
from memory.models.operations import redone
from memory.operations.kinds import KINDS, Kind
from memory.retain import searchable
from memory.retain.job import clear_extraction_errors, run_retain

KINDS["retain"] = Kind(run_retain, label="Retain", on_retry=clear_extraction_errors)
KINDS[REPROCESS] = Kind(run_reprocess, label="Reprocess", on_retry=try_failed_again)
KINDS["reindex"] = Kind(run_reindex, label="Reindex", deadline=600, resolved=redone)
KINDS[searchable.INDEX_PASSAGES] = Kind(
    searchable.run_index_passages, label="Index passages", resolved=redone
)
KINDS[ERASE] = Kind(run_erase, label="Erase rows")
KINDS[FORGET] = Kind(background.run_hidden, label="Forget")
KINDS[DELETE] = Kind(background.run_hidden, label="Delete")
KINDS[background.EXPIRE] = Kind(background.run_expiry, label="Expire")

post_save.connect(following.row_saved)
signals.claiming.connect(following.queue_until_work_is_due)
signals.ticked.connect(searchable.sweep)
signals.ticked.connect(following.sweep)
signals.ticked.connect(background.sweep_expired)
signals.ticked.connect(background.sweep_hidden)
