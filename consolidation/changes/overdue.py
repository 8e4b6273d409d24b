"""Facts that were consolidated without the local judge, or by release 1.1, and are judged once it can be had."""

from django.db.models import QuerySet

from consolidation.changes.local import recent_failure
from memory.conf import conf
from memory.models import AsyncOperation, MemoryUnit
from memory.models.units import UNJUDGED
from memory.operations.tick import unattended

BANKS_PER_TICK = 200


def overdue() -> QuerySet[MemoryUnit]:
    return MemoryUnit.objects.filter(UNJUDGED, bank__enable_observations=True)


def overdue_banks() -> list[str]:
    """While the model cannot be had, one bank is enough to try it again."""
    if not conf.uses_local_model or recent_failure() or not (banks := unattended(overdue(), "consolidation")):
        return []
    rounds = AsyncOperation.objects.filter(operation_type="consolidation", status="completed")
    latest = rounds.order_by("-finished_at").values_list("result", flat=True).first() or {}
    return banks[: 1 if "local_model_error" in latest else BANKS_PER_TICK]
