"""What `Memory` keeps beside a person's memories. These rows hold digests, and no text."""

import hmac
import secrets

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memory.models import Bank
from memory.models.fields import INTERNAL


class SeenChat(models.Model):
    """The messages of a chat that were handed in. It outlasts their text, so that what was erased stays out."""

    bank = models.ForeignKey(Bank, related_name="+", db_index=False, **INTERNAL)
    digest = models.UUIDField(help_text="Of the document id.")
    salt = models.CharField(max_length=64, default=secrets.token_hex)
    ids = ArrayField(models.BigIntegerField(), default=list, help_text="A digest of each message's id, or 0.")
    texts = ArrayField(models.BigIntegerField(), default=list, help_text="A digest of each message's words.")

    class Meta:
        db_table = "hindsight_seen_chat"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["bank", "digest"], name="hindsight_seen_chat_once")]

    def digest_of(self, text: str) -> int:
        digest = hmac.digest(self.salt.encode(), text.encode(errors="replace"), "sha256")
        return int.from_bytes(digest[:8], signed=True)


class Pause(models.Model):
    """A person has asked that their chats are not remembered."""

    bank = models.ForeignKey(Bank, related_name="+", db_index=False, **INTERNAL)
    digest = models.UUIDField(help_text="Of the person's tags.")

    class Meta:
        db_table = "hindsight_pause"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["bank", "digest"], name="hindsight_pause_once")]
