"""Who may use which banks: API keys, and the users of the admin."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any, Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Case, F, Q, When
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone

from hindsight.webhooks.models import Webhook  # noqa: F401
from memory.database import atomic
from memory.errors import TryLater
from memory.events.recording import record
from memory.inputs.values import assign
from memory.models import Bank

RATE_WINDOW = timedelta(minutes=1)


def digest_of(secret: str) -> str:
    """A key has 256 random bits, so a slow password hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class APIKeyQuerySet(models.QuerySet["APIKey"]):
    def active(self) -> Self:
        return self.filter(revoked_at=None)

    def revoke(self) -> int:
        with atomic():
            keys = list(self.active().select_for_update())
            for key in keys:
                key.revoked_at = timezone.now()
                key.save(update_fields=["revoked_at"])
        return len(keys)

    def issue(self, **fields: Any) -> "tuple[APIKey, str]":
        """Returns the saved key and its secret."""
        assign(key := APIKey(), fields, ("name", "banks", "read_only", "rate_limit"))
        secret = key.make_secret()
        key.save()
        return key, secret

    def authenticate(self, secret: str) -> "APIKey | None":
        # Every request asks this, and the ORM would take longer to write it than PostgreSQL to answer.
        sql = "SELECT * FROM hindsight_api_key WHERE digest = %s AND revoked_at IS NULL"
        key, now = next(iter(self.raw(sql, [digest_of(secret)])), None), timezone.now()
        if key and (not key.last_used_at or now - key.last_used_at > timedelta(minutes=1)):
            self.filter(pk=key.pk).update(last_used_at=now)
        return key


class APIKey(models.Model):
    """Only a digest is stored, so a key can be shown just once."""

    prefix = models.CharField(max_length=16, unique=True, editable=False, help_text="How the key begins.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    name = models.CharField(max_length=200, blank=True, help_text="Who or what uses it.")
    # Not foreign keys: a key may name a bank that its first retain creates, and deleting its last bank
    # must not leave it with an empty list, which opens all of them.
    banks = ArrayField(
        models.CharField(max_length=256, validators=Bank._meta.get_field("id").validators[:1]),
        default=list,
        blank=True,
        help_text="Empty means all banks.",
    )
    read_only = models.BooleanField(default=False, help_text="It may list, recall and reflect.")
    rate_limit = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Requests a minute. Empty means no limit.",
    )
    # The minute that the limit is counting, which a request starts, and the requests admitted in it.
    window_started_at = models.DateTimeField(null=True, editable=False)
    window_requests = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    last_used_at = models.DateTimeField(null=True, editable=False, help_text="To the minute.")
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = APIKeyQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_api_key"
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix})" if self.name else self.prefix

    def save(self, *args: Any, **options: Any) -> None:
        with atomic():
            row = APIKey.objects.filter(pk=self.pk)
            before = row.select_for_update().first()
            super().save(*args, **options)
            if not before:
                return self.record("created", self.banks)
            after = row.get()
            self.record("revoked" if after.revoked_at and not before.revoked_at else "updated", after.banks)
            if after.banks and (lost := [bank for bank in before.banks or [""] if bank not in after.banks]):
                self.record("bank_removed", lost)

    def record(self, change: str, banks: list[str]) -> None:
        for bank_id in banks or [""]:
            record(bank_id, "key", change=change, prefix=self.prefix, read_only=self.read_only)

    def make_secret(self) -> str:
        self.prefix = f"hs_{secrets.token_hex(5)}"
        secret = f"{self.prefix}_{secrets.token_hex(32)}"
        self.digest = digest_of(secret)
        return secret

    def count_request(self) -> None:
        """Raises TryLater past the rate limit. The count is in the row, so all processes share it."""
        if not self.rate_limit:
            return
        now = timezone.now()
        new_window = Q(window_started_at=None) | Q(window_started_at__lte=now - RATE_WINDOW)
        if APIKey.objects.filter(new_window | Q(window_requests__lt=self.rate_limit), pk=self.pk).update(
            window_started_at=Case(When(new_window, then=now), default="window_started_at"),
            window_requests=Case(When(new_window, then=1), default=F("window_requests") + 1),
        ):
            return
        self.refresh_from_db(fields=["window_started_at"])
        left = min((self.window_started_at or now) + RATE_WINDOW - now, RATE_WINDOW)
        message = f"The API key is limited to {self.rate_limit:,} requests a minute."
        raise TryLater(message, retry_after=max(left.total_seconds(), 1))

    def opens(self, bank_id: str) -> bool:
        return not self.banks or bank_id in self.banks

    def open_banks(self) -> models.QuerySet[Bank]:
        return Bank.objects.filter(pk__in=self.banks) if self.banks else Bank.objects.all()


@receiver(post_delete, sender=APIKey)
def record_deleted_key(instance: APIKey, **kwargs: Any) -> None:
    instance.record("deleted", instance.banks)


class UserBanks(models.Model):
    """The only banks that a user sees in the admin. A user with no such row sees all."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    banks = ArrayField(models.CharField(max_length=256))

    class Meta:
        db_table = "hindsight_user_banks"
        default_permissions = ()
        verbose_name = verbose_name_plural = "limit to some banks"

    def __str__(self) -> str:
        return ", ".join(self.banks)


def banks_for(request: HttpRequest) -> list[str] | None:
    """The standalone project's `HINDSIGHT_BANKS_FOR`."""
    if getattr(request.user, "is_superuser", False):
        return None
    return UserBanks.objects.filter(pk=request.user.pk).values_list("banks", flat=True).first()
