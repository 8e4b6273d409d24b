"""The instructions for extraction, in sections that each name the setting behind them."""

import json
from typing import NamedTuple

from memory.models import Bank
from memory.retain.recipes import Recipe

TASK = "You pick out what is worth remembering from consecutive passages of one document."
CONCISE = "Write each fact as one sentence that is clear alone:"
VERBOSE = (
    "Leave out no detail: keep who, what, when, where, why and how, with every figure, condition and opinion. "
    "Write each fact as up to four sentences that are clear alone:"
)
# No example facts: a small model stores them as if it had read them.
RULES = """\
name people and things in place of pronouns, and copy \
names and numbers exactly. Write in the language of the passage. Add nothing that the passages do not say. \
Greetings and filler hold no facts.
passage: the number of the passage that states the fact.
type: "experience" for what the assistant itself did or said, otherwise "world".
when: for an event, the day it happens as YYYY-MM-DD, YYYY-MM or YYYY, or two of these joined by "/". Count \
relative dates from the passage's said_on, and put the result in the sentence too, in the same form. Otherwise "".
entities: the named people and things. A kind is one of person, organization, place, product, event, \
substance, animal, work, concept.
caused_by: the positions in your list, from 1, of the facts that the text gives as its cause."""
MISSION = "The owner of this memory says what it is for:"
CUSTOM = "The owner of this memory decides which facts to keep and how to word them:"
FACT_FORM = {
    "passage": 1,
    "text": "",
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
    return json.dumps({"facts": [FACT_FORM | ({"labels": []} if recipe.labels else {})]})
