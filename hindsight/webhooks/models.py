"""Where a bank's events are sent."""

import uuid
from urllib.parse import urlsplit

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from memory.models import Bank
from memory.models.fields import OWNED

RETAINED, CONSOLIDATED = "retain.completed", "consolidation.completed"
REFRESHED, FAILED = "mental_model.refreshed", "operation.failed"
EVENT_TYPES = [RETAINED, CONSOLIDATED, REFRESHED, FAILED]
MAX_TIMEOUT_SECONDS = 120
HEADER_NAME = RegexValidator(r"\A[A-Za-z0-9_-]+\Z", "A header's name holds letters, digits and dashes.")
HEADER_VALUE = RegexValidator(r"\A[!-~]([ -~]*[!-~])?\Z", "A header's value is one line of ASCII.")


def all_event_types() -> list[str]:
    return list(EVENT_TYPES)


def validate_url(url: str) -> None:
    """Django's own refuses a host with no dot, such as a container's name."""
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or any(char.isspace() for char in url):
        raise ValidationError("Give a URL that starts with http:// or https://.")
    if "@" in parts.netloc:
        raise ValidationError("The URL is shown to others, so put a password in a header instead.")


def validate_texts(value: object) -> None:
    if not isinstance(value, dict) or not all(isinstance(text, str) for text in value.values()):
        raise ValidationError("Give an object whose values are text.")


def validate_headers(headers: dict[str, str]) -> None:
    validate_texts(headers)
    for name, value in headers.items():
        HEADER_NAME(name)
        HEADER_VALUE(value)


class Webhook(models.Model):
    """`secret`, and the values of `headers` and `params`, are never shown, logged or exported."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, related_name="webhooks", **OWNED)
    url = models.CharField("URL", max_length=2000, validators=[validate_url])
    secret = models.CharField(max_length=500, blank=True, help_text="Signs each delivery.")
    event_types = ArrayField(
        models.CharField(max_length=40, choices=[(name, name) for name in EVENT_TYPES]),
        default=all_event_types,
    )
    enabled = models.BooleanField(default=True)
    method = models.CharField(max_length=8, default="POST", choices=[(m, m) for m in ("POST", "PUT", "GET")])
    timeout_seconds = models.PositiveSmallIntegerField(
        default=30, validators=[MinValueValidator(1), MaxValueValidator(MAX_TIMEOUT_SECONDS)]
    )
    headers = models.JSONField(default=dict, blank=True, validators=[validate_headers])
    params = models.JSONField(default=dict, blank=True, validators=[validate_texts])
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "hindsight_webhook"

    def __str__(self) -> str:
        """Its path may hold a token."""
        return f"Webhook to {urlsplit(self.url).hostname}"

    @property
    def lock_key(self) -> str:
        """Of its deliveries, which therefore go one at a time."""
        return f"webhook:{self.pk}"
