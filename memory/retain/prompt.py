"""The instructions for extraction, in sections that each name the setting behind them."""

import json
from typing import NamedTuple

from memory.models import Bank
from memory.retain.recipes import Recipe

TASK = "List the facts worth remembering in the passages."
CONCISE = "Restate each in the third person, as one sentence that is clear alone,"
VERBOSE = (
    "Leave out no detail: keep who, what, when, where, why and how, with every figure, condition and opinion. "
    "Restate each fact in the third person, as up to four sentences that are clear alone,"
)
# Every call pays for these, so they are terse. No example facts: a small model stores them as if it had read them.
RULES = """\
in its own language, with names for pronouns. Say what a short answer agrees to. Add nothing. Skip questions and \
small talk.
passage: its number
type: experience if the assistant did it
when: an event's ISO date or from/to, counted from said_on
entities: proper names (kind: person, place, organization...)
caused_by: positions of causing facts"""
MISSION = "The owner of this memory says what it is for:"
CUSTOM = "The owner of this memory decides which facts to keep and how to word them:"
FACT_FORM = {
    "passage": 1,
    "text": "Who did or is what.",  # Left blank here, a small model leaves it blank.
    "type": "world",
    "when": "",
    "entities": [{"name": "", "kind": ""}],
    "caused_by": [],
}


class Section(NamedTuple):
    setting: str
    text: str


def sections(recipe: Recipe) -> list[Section]:
    manner = VERBOSE if recipe.mode == Bank.Extraction.VERBOSE else CONCISE
    found = [Section("retain_extraction_mode", f"{TASK}\n{manner} {RULES}")]
    if recipe.labels:
        found.append(Section("entity_labels", recipe.labels.instructions()))
    if recipe.mission:
        found.append(Section("retain_mission", f"{MISSION} {recipe.mission}"))
    if recipe.mode == Bank.Extraction.CUSTOM and recipe.custom_instructions:
        found.append(Section("retain_custom_instructions", f"{CUSTOM} {recipe.custom_instructions}"))
    return found


def instructions(recipe: Recipe) -> str:
    return "\n\n".join(section.text for section in sections(recipe))


def form(recipe: Recipe) -> str:
    return json.dumps(
        {"facts": [FACT_FORM | ({"labels": []} if recipe.labels else {})]}, separators=(",", ":")
    )
