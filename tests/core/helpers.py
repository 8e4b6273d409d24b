"""Scripts and short cuts that the core tests share. The bank is always "b"."""

from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

from django.db.models import F
from django.db.models.functions import Now

from consolidation.health.invariants import audit
from memory.models import AsyncOperation, MemoryUnit
from memory.retain import extraction
from memory.retain.facts import Fact
from memory.testing import Create, Plan, Update


def observe_each(batch):
    return Plan(creates=[Create(f"Seen: {fact.text}", [fact.pk]) for fact in batch.facts])


def observe_together(batch):
    """One observation for each scope, reworded by every batch."""
    ids, text = [fact.pk for fact in batch.facts], f"Latest: {batch.facts[-1].text}"
    if batch.observations:
        return Plan(updates=[Update(batch.observations[0].pk, text, ids, "News.")])
    return Plan([Create(text, ids)])


def facts(**filters):
    return MemoryUnit.objects.facts().filter(**filters)


def observations(**filters):
    return MemoryUnit.objects.observations().filter(**filters)


def operations(operation_type):
    return AsyncOperation.objects.filter(operation_type=operation_type)


def texts(units):
    return sorted(units.values_list("text", flat=True))


def breaches():
    return {finding.name: finding.count for finding in audit() if finding.count}


def expire_leases():
    AsyncOperation.objects.processing().update(lease_expires_at=Now() - timedelta(seconds=1))


def end_waits():
    AsyncOperation.objects.pending().update(available_at=Now())


def age_operations(**span):
    AsyncOperation.objects.update(finished_at=F("finished_at") - timedelta(**span))


@contextmanager
def scripted_extractor(script=lambda passage: None):
    """Each passage is a fact, unless `script` raises or returns a BadReply. Yields the texts that it was shown."""
    shown = []

    class Extractor:
        def extract(self, bank, batch):
            for passage in batch:
                shown.append(passage.spoken_text)
                outcome = script(passage)
                yield [(passage, outcome if isinstance(outcome, Exception) else [Fact(passage.spoken_text)])]

    with mock.patch.object(extraction, "get_extractor", lambda bank: Extractor()):
        yield shown
