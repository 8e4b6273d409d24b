"""Whose memories they are: a whole bank's, or those in it that carry all of some tags."""

import json
import uuid
from dataclasses import dataclass

from consolidation.models import Pause
from memory.inputs.scope import Scope
from memory.models import MemoryUnit
from memory.models.documents import document_digest
from memory.models.units import MemoryUnitQuerySet

TAGS_MARK = "@"


@dataclass(frozen=True)
class Owner:
    bank_id: str
    tags: list[str] | None  # Sorted, and never empty.

    @property
    def digest(self) -> uuid.UUID:
        return document_digest(json.dumps(self.tags))

    @property
    def suffix(self) -> str:
        """It ends the ids of their documents, so that two people in one bank may both have a chat "1"."""
        return f"{TAGS_MARK}{self.digest.hex}" if self.tags else ""

    def facts(self) -> MemoryUnitQuerySet:
        """Those marked as invalid too, since they are still stored."""
        own = MemoryUnit.objects.filter(Scope.parse(self.tags).units(), bank_id=self.bank_id, erasing=False)
        return own.facts()

    def is_paused(self) -> bool:
        return Pause.objects.filter(bank_id=self.bank_id, digest=self.digest).exists()
