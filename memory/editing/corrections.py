"""What else has to change when a fact's text or time is corrected."""

from datetime import datetime
from typing import Any

from memory.models import MemoryUnit
from memory.retain.facts import AGENT_SPEAKERS
from memory.text.chunking import speaker_of
from memory.text.dates import find_window


def implied_changes(fact: MemoryUnit, changes: dict[str, Any]) -> dict[str, Any]:
    """Only what the correction touches is read again, so a date that an LLM or a person gave survives a typo."""
    text = changes.get("text", fact.text)
    implied = speaker_changes(fact, text)
    if not changes.keys() & {"occurred_start", "occurred_end"}:
        implied |= date_changes(fact, text, changes.get("mentioned_at", fact.mentioned_at))
    return implied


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
    is_agent = speaker.casefold() in AGENT_SPEAKERS
    if is_agent == (fact.speaker.casefold() in AGENT_SPEAKERS):
        return {"speaker": speaker}
    return {"speaker": speaker, "fact_type": "experience" if is_agent else "world"}
