"""Who may use which banks, in the admin: API keys, and the banks of a user."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import get_user_model
from django.contrib.auth.admin import UserAdmin
from django.contrib.postgres.forms import SimpleArrayField
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from hindsight.models import APIKey, APIKeyQuerySet, UserBanks
from hindsight.webhooks import admin as webhook_pages  # noqa: F401
from memory.admin.kit.base import ConsoleAdmin
from memory.admin.kit.sites import console_page
from memory.admin.kit.tenants import allowed_banks, require_own_bank, visible
from memory.conf import conf
from memory.inputs.values import clean_text
from memory.models import Bank

BANK_IDS = "Bank ids, between commas or one a line."


class BanksField(SimpleArrayField):
    """Ids between commas, or one a line.

    An id may itself hold a comma. So a line stays whole if it names one of `known`, and among several
    lines only a comma that a space follows divides one.
    """

    def __init__(self, bank: forms.Field, known: QuerySet[Bank], **options: Any) -> None:
        super().__init__(bank, delimiter="\n", widget=forms.Textarea({"rows": 3}), **options)
        self.known = known

    def to_python(self, value: Any) -> Any:
        if not isinstance(value, str):
            return super().to_python(value or [])
        lines = [line.strip() for line in clean_text(value).splitlines() if line.strip()]
        whole = set(self.known.filter(pk__in=lines).values_list("pk", flat=True))
        comma = "," if len(lines) == 1 else ", "
        names = [name.strip() for line in lines for name in ([line] if line in whole else line.split(comma))]
        return super().to_python(list(dict.fromkeys(filter(None, names))))


def warn_of_unknown(request: HttpRequest, bank_ids: list[str]) -> None:
    """It is no error: a first retain may be about to create the bank."""
    if unknown := set(bank_ids) - set(Bank.objects.filter(pk__in=bank_ids).values_list("pk", flat=True)):
        names = " or ".join(sorted(unknown))
        messages.warning(
            request, f"No bank is called {names} yet. Check the spelling, or a first retain will create it."
        )


class KeyForm(forms.ModelForm):
    banks = BanksField(
        forms.CharField(), Bank.objects.all(), required=False, help_text=f"{BANK_IDS} Empty means all banks."
    )

    class Meta:
        model = APIKey
        fields = ["name", "banks", "read_only", "rate_limit"]


@console_page(APIKey)
class APIKeyAdmin(ConsoleAdmin):
    form = KeyForm
    belongs_to_bank = False
    list_display = ["prefix", "name", "bank_list", "read_only", "active", "created_at", "last_used_at"]
    list_filter = ["read_only"]
    fixed_fields = ("prefix", "created_at", "last_used_at", "revoked_at")
    search_fields = ["prefix", "name"]
    ordering = ["-created_at"]
    actions = ["revoke"]
    buttons = {"revoke": "Revoke"}
    empty_text = "No API keys yet. A client of HTTP or MCP needs one."
    sent_again = (
        "This form was already sent, so no second key was made. "
        "A key is shown only once: if you did not copy it, revoke it and add another."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        keys, banks = self.rows(request), allowed_banks(request)
        return keys if banks is None else keys.filter(banks__contained_by=banks).exclude(banks=[])

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if allowed_banks(request) is None or "banks" not in form.base_fields:
            return form
        own_bank = forms.CharField(validators=[partial(require_own_bank, request)])
        banks = BanksField(own_bank, visible(request, Bank.objects.all()), help_text=BANK_IDS)
        return type(form.__name__, (form,), {"banks": banks})

    def offers(self, row: APIKey, action: str) -> bool:
        return row.revoked_at is None

    @admin.display(description="banks", ordering="banks")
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

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=form.changed_data)  # A whole save could undo a racing revocation.
        else:
            obj.secret = obj.make_secret()
            obj.save()
        if "banks" in form.changed_data:
            warn_of_unknown(request, obj.banks)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        """A page and not a message, which would put the secret in a cookie or the session."""
        return self.page(request, "new_key", title="New API key", key=obj, secret=obj.secret, address="")


class UserBanksForm(forms.ModelForm):
    banks = BanksField(
        forms.CharField(),
        Bank.objects.all(),
        help_text=f"{BANK_IDS} The user sees only these. With no limit, or as a superuser, they see all.",
    )


class UserBanksInline(admin.StackedInline):
    """Only someone who sees all banks can hand them out."""

    model = UserBanks
    form = UserBanksForm

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return allowed_banks(request) is None

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission


if conf.BANKS_FOR == "hindsight.models.banks_for":

    class UserWithBanksAdmin(UserAdmin):
        inlines = [UserBanksInline]

        def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
            for limit in formset.save():
                warn_of_unknown(request, limit.banks)

    admin.site.unregister(get_user_model())
    admin.site.register(get_user_model(), UserWithBanksAdmin)
