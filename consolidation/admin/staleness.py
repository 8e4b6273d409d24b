"""Why a mental model is stale, since when, and what will refresh it."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from consolidation.mental_models.schedule import (
    OWN_REFRESHES,
    due_at,
    parked_until,
    refreshes,
    refreshes_in_flight,
)
from consolidation.models import MentalModel
from consolidation.models.mental_models import unseen_changes
from memory.models import AsyncOperation, WorkerPulse
from memory.operations.tick import COOL_OFF, cooling_off
from memory.templatetags.hindsight_admin import badge, operation_link, when


def with_outlook() -> QuerySet[MentalModel]:
    """Mental models with all that the functions below read, in one query."""
    refresh = refreshes_in_flight().order_by("-status", "available_at")[:1]
    chain = AsyncOperation.objects.in_flight().filter(bank=OuterRef("bank"), operation_type="consolidation")
    first_change = Subquery(unseen_changes().order_by("changed_at").values("changed_at")[:1])
    return MentalModel.objects.with_staleness().annotate(
        refresh_id=Subquery(refresh.values("pk")),
        refresh_status=Subquery(refresh.values("status")),
        refresh_at=Subquery(refresh.values("available_at")),
        chain_id=Subquery(chain.values("pk")[:1]),
        cancelled=cooling_off(**OWN_REFRESHES, status="cancelled"),
        any_worker=Exists(WorkerPulse.objects.alive()),
        since=Coalesce("stale_since", first_change),  # The tick may not have dated it yet.
    )


@admin.display(description="state")
def reasons(model: MentalModel) -> str:
    badges = [badge(reason, "warn") for reason in model.stale_reasons] or [badge("fresh")]
    return format_html_join(" ", "{}", ([html] for html in badges))


@admin.display(description="stale since", ordering="since")
def since(model: Any) -> str:
    if not model.last_refreshed_at:
        return when(model.created_at)
    return (
        when(model.since)
        if model.since
        else format_html("after its last refresh, {}", when(model.last_refreshed_at))
    )


def last_error(model: MentalModel) -> str:
    """Why the latest attempt at a refresh failed, if it did."""
    tried = refreshes(model).filter(Q(status="completed") | ~Q(error_message="")).exclude(status="cancelled")
    return tried.order_by("-updated_at").values_list("error_message", flat=True).first() or ""


def panel(model: Any) -> dict[str, Any]:
    """What a page that shows one model says of its state."""
    live_seconds = 2 if model.refresh_id else 5
    state = {"reasons": reasons(model), "outlook": outlook(model), "error": last_error(model)}
    return {"model": model, "live_seconds": live_seconds, **state}


@admin.display(description="refreshes")
def trigger(model: MentalModel) -> str:
    if model.refresh_after_consolidation:
        return "After consolidation"
    return format_html("Cron <code>{}</code>", model.refresh_cron) if model.refresh_cron else "On request"


@admin.display(description="next refresh")
def outlook(model: Any) -> str:
    now = timezone.now()
    stalled = "" if model.any_worker else " No worker is running."
    if model.refresh_id:
        if model.refresh_status == "processing":
            return format_html("{}.", operation_link(model.refresh_id, "Refreshing now"))
        queued = operation_link(model.refresh_id, "Queued")
        if model.refresh_at > now:
            return format_html("{}, due {}.{}", queued, when(model.refresh_at), stalled)
        return format_html("{}.{}", queued, stalled)
    if not model.is_stale:
        return "None is needed."
    if not (due := due_at(model)):
        return "Nothing will: its cron line is invalid." if model.refresh_cron else "Only on request."
    if (due := max(due, parked_until(model) or due)) > now:
        if model.refresh_failures:
            cause = f"After {model.refresh_failures} failed, another try"
        else:
            cause = "After its minimum interval" if due == parked_until(model) else trigger(model)
        return format_html("{}, {}.{}", cause, when(due), stalled)
    if model.refresh_after_consolidation and model.chain_id:
        chain = operation_link(model.chain_id, "consolidation")
        return format_html("When {} ends.{}", chain, stalled)
    if model.cancelled:
        return f"{COOL_OFF.seconds // 60} min after the last one was cancelled.{stalled}"
    return f"Due now.{stalled}" if stalled else "Within a minute."
