"""The instructions for extraction, in sections that each name the setting behind them."""

import json
from typing import Any, NamedTuple

from memory.models import Bank
from memory.retain.recipes import Recipe

CONCISE = "Restate each fact worth keeping in the third person, as one sentence that is clear alone,"
VERBOSE = (
    "Leave out no detail: keep who, what, when, where, why and how, with every figure, condition and opinion. "
    "Restate each fact in the third person, as up to four sentences that are clear alone,"
)
# Every call pays for these, so they are terse. No example facts: a small model stores them as if it had read them.
RULES = """\
in its own language, with names for pronouns. Say what a short answer agrees to. Skip questions and small talk.
when: an event's ISO date or from/to
caused_by: fact numbers"""
TYPE_RULE = "type: experience if the assistant did it"  # Left out where the turns' roles tell it.
MISSION = "The owner of this memory says what it is for:"
CUSTOM = "The owner of this memory decides which facts to keep and how to word them:"
FACT_FORM: dict[str, Any] = {
    "passage": 1,
    # A small model leaves it blank if it is blank here, and copies the passage if both have the key "text".
    "fact": "Who did or is what.",
    "when": "",
    "entities": [{"name": "", "kind": "person"}],
    "caused_by": [],
}


class Section(NamedTuple):
    setting: str
    text: str


def sections(recipe: Recipe, typed: bool = True) -> list[Section]:
    manner = VERBOSE if recipe.mode == Bank.Extraction.VERBOSE else CONCISE
    found = [Section("retain_extraction_mode", f"{manner} {RULES}" + f"\n{TYPE_RULE}" * typed)]
    if recipe.labels:
        found.append(Section("entity_labels", recipe.labels.instructions()))
    if recipe.mission:
        found.append(Section("retain_mission", f"{MISSION} {recipe.mission}"))
    if recipe.mode == Bank.Extraction.CUSTOM and recipe.custom_instructions:
        found.append(Section("retain_custom_instructions", f"{CUSTOM} {recipe.custom_instructions}"))
    return found


def instructions(recipe: Recipe, typed: bool = True) -> str:
    return "\n\n".join(section.text for section in sections(recipe, typed))


def fact_form(recipe: Recipe, typed: bool) -> dict[str, Any]:
    return FACT_FORM | ({"type": "world"} if typed else {}) | ({"labels": []} if recipe.labels else {})


def form(recipe: Recipe, typed: bool = True) -> str:
    return json.dumps({"facts": [fact_form(recipe, typed)]}, separators=(",", ":"))
