"""The form of a mental model, and the hints that it shows while it is filled in."""

from datetime import UTC, datetime
from typing import Any

from croniter import croniter
from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Sum
from django.http import HttpRequest, QueryDict
from django.utils import timezone

from consolidation.models.mental_models import validate_cron
from memory.admin.fields import TagsField
from memory.admin.tenants import may_use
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
            TagsField().clean(typed.get("tags")),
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


def cron_hint(typed: QueryDict) -> dict[str, Any]:
    if not (line := typed.get("refresh_cron", "").strip()[:200]):
        return {"text": "", "ok": True}
    try:
        validate_cron(line)
    except ValidationError as error:
        return {"text": error.messages[0], "ok": False}
    due = croniter(line, timezone.now().astimezone(UTC)).get_next(datetime)
    return {"text": f"Next on {due:%a %d %b %Y at %H:%M} UTC, if it is stale by then.", "ok": True}
