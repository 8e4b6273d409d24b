"""The form of a mental model, and the hints that it shows while it is filled in."""

from datetime import UTC
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

from consolidation.mental_models.schedule import due_at, parked_until
from consolidation.models import MentalModel
from consolidation.models.mental_models import validate_cron
from memory.admin.kit.fields import TagsField
from memory.admin.kit.tenants import may_use, visible
from memory.errors import InvalidInput
from memory.inputs.scope import Scope
from memory.inputs.values import clean_text
from memory.models import MemoryUnit, ScopeRevision


class MentalModelForm(forms.ModelForm):
    slug = forms.CharField(required=False, help_text="Its id over HTTP. Leave it empty to get a UUID.")
    fact_types = forms.MultipleChoiceField(
        choices=MemoryUnit.FactType.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, it draws on all.",
    )

    def clean_tag_groups(self) -> Any:
        return self.cleaned_data["tag_groups"] or []


def count_matches(bank_id: str, scope: Scope) -> int:
    """From the counters, which include the invalidated units that no scope sees."""
    counted = ScopeRevision.objects.filter(scope.units(), bank_id=bank_id).aggregate(
        n=Sum("units", default=0)
    )
    hidden = MemoryUnit.objects.filter(scope.units(), bank_id=bank_id, invalidated_at__isnull=False)
    return counted["n"] - hidden.count()


def scope_hint(request: HttpRequest) -> dict[str, Any]:
    typed = request.GET
    if not (bank_id := clean_text(typed.get("bank", ""))) or not may_use(request, bank_id):
        return {"text": "Choose a bank to see how many memories match.", "ok": True}
    try:
        scope = Scope.parse(
            TagsField().clean(typed.get("tags")) or None,
            typed.get("tags_match", "all_strict"),
            forms.JSONField(required=False).clean(typed.get("tag_groups")),
            typed.getlist("fact_types"),
        )
    except InvalidInput as error:
        return {"text": str(error), "ok": False}
    except ValidationError as error:
        return {"text": error.messages[0], "ok": False}
    count = count_matches(bank_id, scope)
    return {
        "text": f"This scope matches {count:,} {'memory' if count == 1 else 'memories'}.",
        "ok": count > 0,
    }


def cron_hint(request: HttpRequest) -> dict[str, Any]:
    """When the scheduler would next refresh the model, if the form were saved as it is."""
    typed = request.GET
    if not (line := typed.get("refresh_cron", "").strip()[:200]):
        return {"text": "", "ok": True}
    try:
        validate_cron(line)
    except ValidationError as error:
        return {"text": error.messages[0], "ok": False}
    if typed.get("refresh_after_consolidation"):
        return {"text": "This line is not used: “Refresh after consolidation” overrides it.", "ok": False}
    saved = _saved_model(request)
    model = saved or MentalModel(last_refreshed_at=timezone.now(), seen_revision=0)
    model.refresh_after_consolidation, model.refresh_cron = False, line
    interval = typed.get("min_refresh_interval_seconds", "")[:9]
    model.min_refresh_interval_seconds = int(interval) if interval.isdecimal() else 0
    due = max(filter(None, [due_at(model), parked_until(model)]))
    stale = saved and saved.is_stale
    if due <= timezone.now():
        soon = "within a minute of saving, since it is stale" if stale else "as soon as it is stale"
        text = f"A scheduled time has passed since its last refresh, so the next comes {soon}."
    else:
        text = f"Next on {due.astimezone(UTC):%a %d %b %Y at %H:%M} UTC"
        text += "." if stale else " if it is stale by then, or else as soon as it is."
    return {"text": text if saved else f"The first refresh is queued when you save. {text}", "ok": True}


def _saved_model(request: HttpRequest) -> MentalModel | None:
    try:
        return visible(request, MentalModel.objects.filter(pk=request.GET.get("id", ""))).first()
    except ValidationError:  # The form of a new model has no id.
        return None
