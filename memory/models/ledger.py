"""The ledger of requests to the language model. It has no column that could hold a prompt or a reply."""

from datetime import UTC, date
from typing import Self

from django.db import models
from django.db.models import Sum
from django.utils import timezone


def utc_today() -> date:
    return timezone.now().astimezone(UTC).date()


class LLMCallQuerySet(models.QuerySet["LLMCall"]):
    def today(self) -> Self:
        """The calls that count against the caps, whose day is UTC's."""
        return self.filter(day=utc_today())

    def in_flight(self) -> Self:
        return self.filter(outcome=LLMCall.Outcome.RESERVED, expires_at__gt=timezone.now())

    def abandoned(self) -> Self:
        """Calls whose process died. They may have been billed, so their reservations stay spent."""
        return self.filter(outcome=LLMCall.Outcome.RESERVED, expires_at__lte=timezone.now())

    def tokens(self) -> int:
        return self.aggregate(total=Sum("tokens", default=0))["total"]

    def tokens_by_bank(self) -> dict[str, int]:
        return dict(self.order_by("bank_id").values_list("bank_id").annotate(Sum("tokens")))

    def tokens_by_day(self) -> dict[date, int]:
        return dict(self.order_by("day").values_list("day").annotate(Sum("tokens")))


class LLMCall(models.Model):
    class Outcome(models.TextChoices):
        RESERVED = "reserved"
        OK = "ok", "OK"
        BAD_REPLY = "bad_reply"
        CUT_OFF = "cut_off"
        REFUSED = "refused"
        UNAVAILABLE = "unavailable"
        UNANSWERED = "unanswered"

    # Not foreign keys: the bank may be uncommitted, and deleting it must not give its tokens back.
    bank_id = models.TextField("bank")
    operation_id = models.UUIDField("operation", null=True, blank=True)
    purpose = models.CharField(max_length=32)
    model = models.TextField()
    outcome = models.CharField(max_length=16, choices=Outcome, default=Outcome.RESERVED)
    tokens = models.PositiveBigIntegerField(
        default=0, help_text="What counts against the caps: the reservation, until the usage is known."
    )
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    latency_ms = models.PositiveIntegerField("latency (ms)", null=True, blank=True)
    day = models.DateField(default=utc_today)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    objects = LLMCallQuerySet.as_manager()

    class Meta:
        db_table = "hindsight_llm_call"
        verbose_name = "LLM call"
        indexes = [models.Index(fields=["day", "bank_id"], include=["tokens"], name="hindsight_llm_call_day")]

    def __str__(self) -> str:
        return f"{self.purpose} for {self.bank_id}: {self.outcome}"
