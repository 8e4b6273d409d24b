"""Webhooks in the admin. Their deliveries are operations, and are retried there."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html

from hindsight.webhooks import definitions
from hindsight.webhooks.deliveries import deliveries_of
from hindsight.webhooks.messages import DELIVERY
from hindsight.webhooks.models import EVENT_TYPES, Webhook, validate_headers
from memory.admin.kit.base import changes
from memory.admin.kit.deleting import DeletingAdmin
from memory.admin.kit.lists import BankFilter
from memory.admin.kit.sites import console_page
from memory.admin.pages.operations import SUBJECTS
from memory.templatetags.hindsight_admin import anchor, count_link, page_url

OPERATIONS = "memory.asyncoperation"
KEPT = "It is never shown again. Leave it empty to keep what is there."
# The form's fields that can be written and not read, and the model's that they set.
WRITE_ONLY = {"new_secret": "secret", "new_headers": "headers"}

SUBJECTS[DELIVERY] = Webhook


class TypedSecret(forms.PasswordInput):
    """A refused form keeps what was just typed, or saving it again would make an unsigned webhook."""

    def __init__(self) -> None:
        super().__init__({"autocomplete": "new-password"}, render_value=True)

    def format_value(self, value: Any) -> str | None:
        return None if value == "null" else super().format_value(value)  # An empty JSON field's.


class WebhookForm(forms.ModelForm):
    event_types = forms.MultipleChoiceField(
        choices=[(name, name) for name in EVENT_TYPES],
        widget=forms.CheckboxSelectMultiple,
        initial=EVENT_TYPES,
    )
    new_secret = forms.CharField(
        label="Secret",
        required=False,
        widget=TypedSecret,
        help_text=f"Signs each delivery. {KEPT}",
    )
    new_headers = forms.JSONField(
        label="Extra headers",
        required=False,
        validators=[validate_headers],
        widget=TypedSecret,
        help_text=f'Such as {{"Authorization": "Bearer …"}}. {KEPT}',
    )


@console_page(Webhook)
class WebhookAdmin(DeletingAdmin):
    form = WebhookForm
    belongs_to_bank = False  # It shows no stored text.
    autocomplete_fields = ["bank"]
    fixed_fields = ("bank", "signed", "deliveries")
    list_display = ["url", "bank_link", "enabled", "deliveries"]
    list_filter = [BankFilter, "enabled"]
    ordering = ["bank_id", "created_at"]
    empty_text = "No webhooks yet. A webhook tells another server when something happens in a bank."
    delete_note = "Deliveries that are waiting are cancelled."

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        writable = list(WRITE_ONLY) if not obj or self.has_change_permission(request, obj) else []
        return ["bank", "url", "event_types", "enabled", *writable, "timeout_seconds", *self.shown_for(obj)]

    def shown_for(self, webhook: Webhook | None) -> list[str]:
        return ["signed", "deliveries"] if webhook else []

    @admin.display(boolean=True)
    def signed(self, webhook: Webhook) -> bool:
        return bool(webhook.secret)

    def deliveries(self, webhook: Webhook) -> str:
        own, where = deliveries_of(webhook), {"bank": webhook.bank_id, "lock": webhook.lock_key}
        waiting = count_link(
            own.filter(status="pending").count(), OPERATIONS, **where, status__exact="pending"
        )
        failed = count_link(own.filter(status="failed").count(), OPERATIONS, **where, status__exact="failed")
        return format_html(
            "{} waiting, {} failed. {}", waiting, failed, anchor(page_url(OPERATIONS, **where), "See all")
        )

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        given = changes(form) if change else form.cleaned_data
        fields = {name: value for name, value in given.items() if name in definitions.EDITABLE}
        fields |= {own: given[name] for name, own in WRITE_ONLY.items() if given.get(name) not in (None, "")}
        if change:
            definitions.update_webhook(obj, **fields)
        else:
            obj.pk = definitions.create_webhook(obj.bank_id, **fields).pk

    def remove(self, row: Webhook) -> None:
        definitions.delete_webhook(row)
