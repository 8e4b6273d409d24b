"""Signals for host projects. Each is sent after its transaction commits, with `bank_id`."""

from typing import Any

from django.dispatch import Signal

from memory.database import on_commit

__all__ = ["consolidated", "edited", "failed", "forgotten", "refreshed", "retained"]

retained = Signal()  # also document_ids
consolidated = Signal()  # also operation_id, facts; once a round
refreshed = Signal()  # also operation_id, mental_model
failed = Signal()  # also operation
edited = Signal()  # also memory_ids, document_ids
forgotten = Signal()  # also result

# These let the other apps take part without being imported here. They are not public.
facts_changed = Signal()  # bank_id; inside the transaction, under the bank's lock
# bank_id, versions (gives a condition on what was written), counts, dry_run; likewise, before the units go
erasing = Signal()
forgetting = Signal()  # bank_id, tags; likewise, once they are gone
correcting = Signal()  # bank_id, facts; likewise, before they lose their wording, their validity or a tag
renamed = Signal()  # bank_id; likewise, when documents have got other ids
recorded = Signal()  # events, of one bank and action; inside their transaction
ticked = Signal()
claiming = Signal()  # a worker is about to look for an operation


def announce(signal: Signal, sender: type, **details: Any) -> None:
    """A receiver that raises is logged: the work is committed, and must not look as if it failed."""
    on_commit(lambda: signal.send_robust(sender, **details))
