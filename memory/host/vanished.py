"""Finding followed rows that went without a trigger, as when a partition is dropped."""

import random

from django.db.models import Exists, Max, Min, OuterRef, QuerySet
from django.db.models.functions import Cast, Now

from memory.database import alias
from memory.host.followers import FOLLOWERS
from memory.models import FollowedRow

# How many rows a tick looks at, on each side of a random one. If one of them is gone, it looks at all.
SAMPLE = 2000


def vanished(label: str) -> QuerySet[FollowedRow]:
    """The states of a model that have a document and no row, and that no worker is about to read."""
    model, _ = FOLLOWERS[label]
    rows = model._base_manager.using(alias()).filter(pk=Cast(OuterRef("key"), model._meta.pk))
    return FollowedRow.objects.filter(~Exists(rows), model=label, path="", due_at=None).exclude(bank_id="")


def mark_vanished(label: str) -> None:
    ends = FollowedRow.objects.aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    start = random.randint(ends["first"], ends["last"])
    onwards = FollowedRow.objects.filter(pk__gte=start).order_by("pk").values("pk")[:SAMPLE]
    backwards = FollowedRow.objects.filter(pk__lt=start).order_by("-pk").values("pk")[:SAMPLE]
    if any(vanished(label).filter(pk__in=sample).exists() for sample in (onwards, backwards)):
        vanished(label).update(due_at=Now())
