"""What else has to change when a fact's text or time is corrected."""

import re
from datetime import datetime
from typing import Any

from django.db.models import Q
from django.db.models.functions import Now

from memory import signals
from memory.conversations.dialogue import label_of
from memory.models import MemoryUnit, Passage
from memory.text.dates import find_window
from memory.text.roles import ASSISTANT, role_of_speaker

FIRST_PERSON = re.compile(r"\b(?:I|[Mm][ey]|[Ww]e|[Oo]ur)\b")
CLAIM = ("text", "tags", "fact_type", "mentioned_at", "occurred_start", "occurred_end")
# Why the other wording of a fact is hidden: for good, or for as long as the fact is.
CORRECTED, HIDDEN = "Another wording of it was corrected.", "Another wording of it is hidden."


def correct_other_wordings(before: MemoryUnit, after: MemoryUnit, hides: bool) -> None:
    """A passage and the facts that an LLM drew from it say the same, so neither may outlast the other's correction."""
    passage = MemoryUnit.objects.filter(passage__in=[after.passage_id], erasing=False)
    others = passage.filter(search_only=not after.search_only)
    corrected = any(getattr(before, name) != getattr(after, name) for name in CLAIM)
    if after.invalidated_at and before.invalidated_at and before.invalidation_reason == CORRECTED:
        corrected = False  # It was overruled, and must not take its correction with it.
    if corrected or hides:
        if hiding := others.filter(Q(invalidated_at=None) | Q(invalidation_reason=HIDDEN)):
            signals.correcting.send(None, bank_id=after.bank_id, facts=hiding)
            hiding.update(invalidated_at=Now(), invalidation_reason=CORRECTED if corrected else HIDDEN)
    elif before.invalidated_at and not passage.filter(search_only=after.search_only).exclude(
        invalidated_at=None
    ):
        others.filter(invalidation_reason=HIDDEN).update(invalidated_at=None, invalidation_reason="")
    if after.search_only and (corrected or not others.exists()):  # It now stands for itself.
        passage.filter(pk=after.pk).update(search_only=False)
        Passage.objects.filter(units=after).update(extracted=True, extraction_error="")


def with_speaker(fact: MemoryUnit, text: str) -> str:
    """A corrected turn keeps its label. Only a rewording in the third person may be meant to take a name out."""
    speaker = fact.speaker
    if (
        not speaker
        or not fact.text.startswith(f"{speaker}:")
        or text.startswith(f"{speaker}:")
        or speaker_of(text)
    ):
        return text
    return f"{speaker}: {text}" if role_of_speaker(speaker) or FIRST_PERSON.search(text) else text


def implied_changes(fact: MemoryUnit, changes: dict[str, Any]) -> dict[str, Any]:
    """Only what the correction touches is read again, so a date that an LLM or a person gave survives a typo."""
    text = changes.get("text", fact.text)
    dates = date_changes(fact, text, changes.get("mentioned_at", fact.mentioned_at))
    start, end = ((dates | changes).get(name) for name in ("occurred_start", "occurred_end"))
    if start and end and start > end:  # The bound that was given overrules the one that was read.
        dates = dict.fromkeys(dates)
    return speaker_changes(fact, text) | dates


def date_changes(fact: MemoryUnit, text: str, mentioned_at: datetime) -> dict[str, Any]:
    zone = (fact.passage.local_time if fact.passage else fact.mentioned_at).tzinfo
    window = find_window(text, mentioned_at.astimezone(zone))
    if window == find_window(fact.text, fact.mentioned_at.astimezone(zone)):
        return {}
    start, end = window or (None, None)
    return {"occurred_start": start, "occurred_end": end}


def speaker_changes(fact: MemoryUnit, text: str) -> dict[str, Any]:
    speaker = speaker_of(text)
    name_removed = fact.speaker in fact.text and fact.speaker not in text
    if speaker == speaker_of(fact.text) and not name_removed:
        return {}
    role = role_of_speaker(speaker) or role_in_document(fact, speaker)
    if (role == ASSISTANT) == fact.by_assistant:
        return {"speaker": speaker, "role": role}
    return {"speaker": speaker, "role": role, "fact_type": "experience" if role == ASSISTANT else "world"}


def role_in_document(fact: MemoryUnit, speaker: str) -> str:
    turns = Passage.objects.filter(document=fact.document_id, speaker=speaker).exclude(speaker="")
    return turns.exclude(role="").values_list("role", flat=True).first() or ""


def speaker_of(text: str) -> str:
    return label.name if (label := label_of(text)) else ""
