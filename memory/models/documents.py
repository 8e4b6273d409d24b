"""What was handed in: documents, kept whole as a run of passages."""

import hashlib
import hmac
import secrets
import uuid
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Coalesce, Now
from django.utils.timezone import get_current_timezone

from memory.models.banks import Bank
from memory.models.fields import INTERNAL, OWNED, role_field, tags_field
from memory.text.roles import MACHINE_ROLES

SAID_AT = Coalesce("timestamp", "created_at")
# The key in a passage's metadata that joins it to the passages of other documents.
CONVERSATION = "hindsight_conversation"


class Document(models.Model):
    bank = models.ForeignKey(Bank, related_name="documents", db_index=False, **OWNED)
    external_id = models.CharField(
        "document id", max_length=512, help_text="The `document_id` given to retain."
    )
    tags = tags_field(help_text="The tags of all its passages.")
    replaced_at = models.DateTimeField(
        null=True, editable=False, help_text="When the last replace was submitted. Older queued writes yield."
    )
    created_at = models.DateTimeField(db_default=Now(), editable=False)
    updated_at = models.DateTimeField(db_default=Now(), editable=False)

    class Meta:
        db_table = "hindsight_document"
        constraints = [
            models.UniqueConstraint(fields=["bank", "external_id"], name="hindsight_document_once")
        ]

    def __str__(self) -> str:
        return self.external_id

    @property
    def text(self) -> str:
        """The text as it was handed in, with a line break between items."""
        passages = self.passages.order_by("position").values_list("text", "starts_item")
        return "".join(("\n" if starts and n else "") + text for n, (text, starts) in enumerate(passages))


class Passage(models.Model):
    """A slice of a document, with the attributes of the item that it came from."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, related_name="passages", **OWNED)
    document = models.ForeignKey(Document, related_name="passages", db_index=False, **OWNED)
    position = models.IntegerField(default=0)
    text = models.TextField()
    starts_item = models.BooleanField(default=True)
    speaker = models.CharField(max_length=64, blank=True)
    role = role_field()
    words = models.TextField(
        blank=True,
        default="",
        db_default="",
        help_text="What is said, where its text has markup around that.",
    )
    heading = models.TextField(blank=True, default="", db_default="", help_text="The headings above it.")
    fact_type = models.CharField(
        max_length=16,
        blank=True,
        default="",
        db_default="",
        help_text="Of its facts, if the caller stated it.",
    )
    strategy = models.CharField(
        max_length=100, blank=True, default="", db_default="", help_text="The retain strategy that it named."
    )
    corrected = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="A person changed or deleted a fact of it."
    )
    original = models.BigIntegerField(
        null=True, editable=False, help_text="If a part was erased, the digest of what it said before."
    )
    context = models.TextField(blank=True)
    timestamp = models.DateTimeField(null=True, blank=True)
    utc_offset = models.IntegerField(default=0, help_text="Seconds east of UTC, as the timestamp was given.")
    tags = tags_field()
    metadata = models.JSONField(default=dict, blank=True)
    key = models.CharField(max_length=256, blank=True, default="", db_default="")
    observation_scopes = models.JSONField(null=True, blank=True)
    entities = models.JSONField(default=list, blank=True, help_text="[name, kind] pairs given by the caller.")
    extracted = models.BooleanField(default=False, help_text="Its facts, if it holds any, are stored.")
    searchable = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="It has its own unit, or is not to have one.",
    )
    extraction_error = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now(), help_text="When it was submitted.")

    item_timestamp: datetime | None = None  # Not stored. A turn's `timestamp` may be its own.
    earlier: "list[Passage] | None" = None  # Not stored. Those before it, where its document is sent whole.

    class Meta:
        db_table = "hindsight_passage"
        indexes = [
            models.Index(fields=["document", "position"], name="hindsight_passage_order"),
            models.Index("bank", SAID_AT, name="hindsight_passage_said"),
            models.Index(
                "bank",
                models.F(f"metadata__{CONVERSATION}"),
                condition=models.Q(metadata__has_key=CONVERSATION),
                name="hindsight_passage_conversation",
            ),
            models.Index(
                fields=["bank"], condition=models.Q(extracted=False), name="hindsight_passage_waiting"
            ),
            models.Index(
                fields=["bank"], condition=models.Q(searchable=False), name="hindsight_passage_unindexed"
            ),
        ]

    def __str__(self) -> str:
        return f"Passage {self.position + 1}"

    @property
    def holds_facts(self) -> bool:
        """A system prompt, a tool's traffic and recalled memories are kept in the document, and give no fact."""
        return self.role not in MACHINE_ROLES

    @property
    def said(self) -> str:
        """Its words, without its speaker or heading."""
        text = self.text.strip()
        return self.words or (text.removeprefix(f"{self.speaker}:").strip() if self.speaker else text)

    @property
    def spoken_text(self) -> str:
        """The text as it stands alone: each part of a long turn or section names its speaker and heading."""
        return ": ".join(part for part in (self.speaker, self.heading, self.said) if part)

    @property
    def local_time(self) -> datetime:
        """When it was said, on the clock of whoever said it."""
        return (self.timestamp or self.created_at).astimezone(timezone(timedelta(seconds=self.utc_offset)))


def local_time(moment: datetime, zone: tzinfo | None = None) -> datetime:
    """UTC seldom is anyone's clock, so Django's time zone stands in for it.

    Midnight in UTC is how a date with no time is stored.
    """
    return (
        moment
        if moment.utcoffset() or moment.time() == time.min
        else moment.astimezone(zone or get_current_timezone())
    )


def local_day(said: datetime, utc_offset: int | None, zone: tzinfo | None = None) -> date:
    """The speaker's own day. A caller with many to convert gives Django's time zone, which is slow to look up."""
    said = said.astimezone(UTC)
    return (said + timedelta(seconds=utc_offset) if utc_offset else local_time(said, zone)).date()


def document_digest(document_id: str) -> uuid.UUID:
    return uuid.UUID(bytes=hashlib.sha256(document_id.encode()).digest()[:16])


class ByDigest(models.QuerySet[Any]):
    def named(self, bank_id: str, document_ids: Iterable[str]) -> Self:
        return self.filter(bank_id=bank_id, digest__in=[document_digest(name) for name in document_ids])


class DeletedDocument(models.Model):
    """A trigger's note that a document was here, so that `forget` can tell its id from a mistyped one."""

    bank = models.ForeignKey(Bank, related_name="+", db_index=False, **INTERNAL)
    digest = models.UUIDField(help_text="Of the document id.")

    objects = ByDigest.as_manager()

    class Meta:
        db_table = "hindsight_deleted_document"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["bank", "digest"], name="hindsight_deleted_once")]


class ErasedPassages(models.Model):
    """What was erased from one document, so that it stays out when the document is sent again."""

    bank = models.ForeignKey(Bank, related_name="+", db_index=False, **INTERNAL)
    digest = models.UUIDField(help_text="Of the document id.")
    salt = models.CharField(max_length=64, default=secrets.token_hex)
    passages = ArrayField(models.BigIntegerField(), default=list, help_text="A digest of each.")

    objects = ByDigest.as_manager()

    class Meta:
        db_table = "hindsight_erased_passages"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["bank", "digest"], name="hindsight_erased_once")]

    def digest_of(self, passage: Passage) -> int:
        """Of its speaker and words alone. Equal words in another document have another digest."""
        words = " ".join([passage.speaker, *passage.said.split()])
        return int.from_bytes(hmac.digest(self.salt.encode(), words.encode(), "sha256")[:8], signed=True)
