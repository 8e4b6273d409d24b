"""Choosing the memories that are current, relevant and not repeated, and setting them out with their dates."""

import re
import uuid
from collections import defaultdict
from dataclasses import dataclass, field

from consolidation.reflect.answers import Question
from memory.api import Recalled
from memory.text.claims import is_english, statements
from memory.text.filler import without_filler
from memory.text.roles import ASSISTANT, role_of_speaker
from memory.text.sameness import gist
from memory.text.words import count_tokens

ENTRIES = {"low": 10, "mid": 25, "high": 60}
# More is recalled than is shown, because repeats, small talk and earlier values take no entry.
RECALLED_PER_ENTRY = 3
MAX_EARLIER = 3
# Beside a good match, a weak one stays if it has this share of the best one's relevance.
SHARE_OF_BEST = 0.4
# A match this good shows that a standing question has a topic, unless it asks about one of these.
ON_TOPIC = 0.5
ANY_PERSON = re.compile(r"\b(?:customer|client|user|person)\b", re.IGNORECASE)
UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
# What would turn a quotation into links, images, markup or a block of its own.
MARKDOWN = re.compile(r"[\\`*\[<]|^[#>+~=-]|(?<=^\d)[.)](?= )|(?<!\w)_")


@dataclass
class Entry:
    memory: Recalled
    earlier: list[Recalled] = field(default_factory=list)  # What it replaced, latest first.

    def text(self, markdown: bool) -> str:
        lines = [f"- {quotation(self.memory, markdown)}"]
        if self.memory.superseded_at:  # Its successor is of a type that was not asked for.
            lines.append(f"  - Replaced on {self.memory.superseded_at:%Y-%m-%d}.")
        return "\n".join([*lines, *(f"  - Earlier: {quotation(old, markdown)}" for old in self.earlier)])


@dataclass(frozen=True)
class Selection:
    text: str  # A list with a line for each memory. Empty if nothing is known.
    memories: list[Recalled]  # All that `text` quotes, in its order.


def select(question: Question, *, markdown: bool = True, at_least_one: bool = False) -> Selection:
    """What holds now, best match first, within the question's `max_tokens`.

    With `markdown`, markup in a memory is escaped. With `at_least_one`, the best is quoted whatever its length.
    """
    wanted = ENTRIES[question.budget]
    found = question.recall(prefer_observations=True, limit=RECALLED_PER_ENTRY * wanted, max_tokens=1_000_000)
    chosen: list[Entry] = []
    left = question.max_tokens
    if question.as_page and len(found) == RECALLED_PER_ENTRY * wanted and has_topic(question, found):
        found = [memory for memory in found if not memory.weak]  # They would be a chance few of very many.
    for entry in entries(found, everything=question.as_page):
        while entry.earlier and count_tokens(entry.text(markdown)) >= left:
            entry.earlier.pop()
        tokens = count_tokens(entry.text(markdown)) + 1
        if len(chosen) < wanted and (tokens <= left or (at_least_one and not chosen)):
            chosen.append(entry)
            left -= tokens
    chosen = in_chat_order(chosen)
    return Selection(
        "\n".join(entry.text(markdown) for entry in chosen),
        [memory for entry in chosen for memory in (entry.memory, *entry.earlier)],
    )


def has_topic(question: Question, found: list[Recalled]) -> bool:
    """Otherwise it is about all of its scope, as a profile is."""
    general = question.scope.tags or question.scope.tag_groups or ANY_PERSON.search(question.query)
    return not general and max(memory.relevance for memory in found) >= ON_TOPIC


def entries(found: list[Recalled], everything: bool) -> list[Entry]:
    """A standing question, such as "Who is this customer?", shares no words with its answers: it takes `everything`."""
    found = [memory for memory in found if says_something(memory)]
    by_id = {pk: memory for memory in found for pk in (*memory.source_fact_ids, memory.id)}
    heads: dict[uuid.UUID, Entry] = {}
    said = set()
    for memory in found if everything else relevant(found):
        head = latest(memory, by_id)
        if head.id not in heads and (wording := wording_of(head)) not in said:
            heads[head.id] = Entry(head)
            said.add(wording)
        if head is not memory and head.id in heads:
            heads[head.id].earlier.append(memory)
    for entry in heads.values():
        older = sorted(entry.earlier, key=lambda memory: memory.mentioned_at)
        distinct = {gist(memory.text): memory for memory in older}
        distinct.pop(gist(entry.memory.text), None)
        entry.earlier = sorted(distinct.values(), key=lambda m: m.mentioned_at, reverse=True)[:MAX_EARLIER]
    return list(heads.values())


def says_something(memory: Recalled) -> bool:
    """Courtesies do not, and neither do an assistant's reactions and questions."""
    said = without_filler(memory.text.removeprefix(f"{memory.speaker}: "))
    by_assistant = role_of_speaker(memory.speaker) == ASSISTANT
    return bool(said) and not (by_assistant and is_english(said) and not statements(said))


def relevant(found: list[Recalled]) -> list[Recalled]:
    if all(memory.weak for memory in found):
        return []
    floor = SHARE_OF_BEST * max(memory.relevance for memory in found)
    return [memory for memory in found if not memory.weak or memory.relevance >= floor]


def latest(memory: Recalled, by_id: dict[uuid.UUID, Recalled]) -> Recalled:
    seen = {memory.id}
    while (
        successor := memory.superseded_by and by_id.get(memory.superseded_by)
    ) and successor.id not in seen:
        memory = successor
        seen.add(memory.id)
    return memory


def wording_of(memory: Recalled) -> tuple[str, object]:
    """The day is part of it: "I ran today" says something new each day."""
    return gist(memory.text), memory.occurred_start and memory.occurred_start.date()


def in_chat_order(chosen: list[Entry]) -> list[Entry]:
    """The turns of one chat stand together, where the best of them stood, in the order in which they were said."""
    groups: dict[object, list[Entry]] = defaultdict(list)
    for entry in chosen:
        memory = entry.memory
        groups[memory.document_id if memory.speaker and memory.document_id else memory.id].append(entry)
    return [entry for group in groups.values() for entry in sorted(group, key=lambda e: e.memory.position)]


def quotation(memory: Recalled, markdown: bool) -> str:
    def plain(text: str) -> str:
        text = " ".join(text.split())
        return MARKDOWN.sub(r"\\\g<0>", text) if markdown else text

    day = f"{memory.mentioned_at:%Y-%m-%d}"
    if memory.proof_count > 1:
        source = f"observed {memory.proof_count} times, last on {day}"
    elif memory.document_id and not UUID.search(memory.document_id):
        source = f"{plain(memory.document_id)}, {day}"
    else:
        source = day
    return f"{plain(substance(memory))} ({source})"


def substance(memory: Recalled) -> str:
    """Its text without greetings and thanks."""
    name = f"{memory.speaker}: " if memory.speaker and memory.text.startswith(f"{memory.speaker}: ") else ""
    return name + (without_filler(memory.text.removeprefix(name)) or memory.text.removeprefix(name))
