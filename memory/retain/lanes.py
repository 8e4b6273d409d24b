"""A bank's large retains queue apart from its small ones, so that a backfill holds up no live message."""

from django.db.models.functions import Now

from memory.models.operations import LARGE_RETAINS
from memory.retain.items import Submitted
from memory.retain.payload import retains

SMALL_RETAINS = "retain"
SMALL_ITEMS, SMALL_CHARACTERS = 50, 20_000


def lane_for(bank_id: str, documents: list[Submitted]) -> str:
    """The operation's lock key. A small write stays behind a large one to the same document."""
    items = [item for document in documents for item in document["items"]]
    if len(items) > SMALL_ITEMS or sum(len(item["content"]) for item in items) > SMALL_CHARACTERS:
        return LARGE_RETAINS
    names = [document["document_id"] for document in documents]
    large = retains(bank_id).in_flight().filter(lock_key=LARGE_RETAINS)
    shared = large.filter(task_payload__document_ids__has_any_keys=names).exists()
    return LARGE_RETAINS if shared else SMALL_RETAINS


def small_retain_waits(bank_id: str) -> bool:
    return retains(bank_id).pending().filter(lock_key=SMALL_RETAINS, available_at__lte=Now()).exists()
