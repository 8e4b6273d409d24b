"""API keys in the admin."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.postgres.forms import SimpleArrayField
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from hindsight.models import APIKey, APIKeyQuerySet


class LinesField(SimpleArrayField):
    def to_python(self, value: Any) -> Any:
        return (
            [line.strip() for line in value.splitlines() if line.strip()]
            if isinstance(value, str)
            else value or []
        )


class KeyForm(forms.ModelForm):
    banks = LinesField(
        forms.CharField(),
        delimiter="\n",  # A bank id may hold a comma.
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One bank id a line. Empty means all banks.",
    )

    class Meta:
        model = APIKey
        fields = ["name", "banks", "read_only", "rate_limit"]


@admin.register(APIKey)
class APIKeyAdmin(admin.ModelAdmin):
    form = KeyForm
    list_display = ["prefix", "name", "bank_list", "read_only", "active", "created_at", "last_used_at"]
    list_filter = ["read_only"]
    search_fields = ["prefix", "name"]
    ordering = ["-created_at"]
    actions = ["revoke"]

    @admin.display(description="banks")
    def bank_list(self, key: APIKey) -> str:
        return ", ".join(key.banks) or "All"

    @admin.display(boolean=True, ordering="revoked_at")
    def active(self, key: APIKey) -> bool:
        return key.revoked_at is None

    @admin.action(description="Revoke selected API keys", permissions=["change"])
    def revoke(self, request: HttpRequest, keys: APIKeyQuerySet) -> None:
        for key in keys.active():
            self.log_change(request, key, "Revoked.")
        self.message_user(request, f"Keys revoked: {keys.revoke()}.")

    def get_readonly_fields(self, request: HttpRequest, obj: APIKey | None = None) -> list[str]:
        return ["prefix", "created_at", "last_used_at", "revoked_at"] if obj else []

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=form.changed_data)  # A whole save could undo a racing revocation.
        else:
            obj.secret = obj.make_secret()
            obj.save()

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        """A page and not a message, which would put the secret in a cookie or the session."""
        context = {**self.admin_site.each_context(request), "title": "New API key", "opts": self.opts}
        return TemplateResponse(request, "hindsight/new_key.html", {**context, "secret": obj.secret})
