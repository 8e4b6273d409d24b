"""Extraction with an LLM. What the model writes is checked against the passages that it was shown."""

import calendar
import copy
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from typing import Any

from pydantic import Field

from memory.errors import BadReply
from memory.models import Bank, Passage
from memory.providers.llm.calls import LLM
from memory.providers.llm.contract import TooLong
from memory.providers.llm.replies import Shape
from memory.retain.facts import Fact, Outcomes, verbatim
from memory.text.chunking import SENTENCE_END
from memory.text.dates import Window, find_window
from memory.text.grounding import grounded, numbers, vocabulary, words
from memory.text.names import MAX_NAMES, find_names
from memory.text.words import count_tokens

GROUP_TOKENS = 1000
GROUP_PASSAGES = 12
MAX_SPLITS = 2
MAX_FACT_LENGTH = 2000
ISO_DAY = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T[\d:.+Z-]*)?")

# No example facts: a small model stores them as if it had read them.
INSTRUCTIONS = """\
You pick out what is worth remembering from consecutive passages of one document.
Write each fact as one sentence that is clear alone: name people and things in place of pronouns, and copy \
names and numbers exactly. Write in the language of the passage. Add nothing that the passages do not say. \
Greetings and filler hold no facts.
passage: the number of the passage that states the fact.
type: "experience" for what the assistant itself did or said, otherwise "world".
when: for an event, the day it happens as YYYY-MM-DD, YYYY-MM or YYYY, or two of these joined by "/". Count \
relative dates from the passage's said_on, and put the result in the sentence too, in the same form. Otherwise "".
entities: the named people and things. A kind is one of person, organization, place, product, event, \
substance, animal, work, concept.
caused_by: the positions in your list, from 1, of the facts that the text gives as its cause."""
FORM = (
    '{"facts": [{"passage": 1, "text": "", "type": "world", "when": "", '
    '"entities": [{"name": "", "kind": ""}], "caused_by": []}]}'
)


class Named(Shape):
    name: str = ""
    kind: str = ""


class Found(Shape):
    text: str = Field(min_length=1, max_length=MAX_FACT_LENGTH)
    passage: int = 0
    type: str = Field("world", json_schema_extra={"enum": ["world", "experience"]})
    when: str = ""
    entities: list[Named] = []
    caused_by: list[str] = []

    @classmethod
    def synonyms(cls) -> dict[str, str]:
        return {"what": "text", "fact": "text", "fact_type": "type"}


class Findings(Shape):
    facts: list[Found]


class LLMExtractor:
    def extract(self, bank: Bank, passages: Sequence[Passage]) -> Iterator[Outcomes]:
        for group in groups(passages):
            yield from self.narrow(bank, group)

    def narrow(self, bank: Bank, group: list[Passage]) -> Iterator[Outcomes]:
        """Halve a group that got a bad reply, so that one passage cannot fail the others."""
        try:
            found = self.ask(bank, group) if len(group) > 1 else [self.in_parts(bank, group[0], MAX_SPLITS)]
        except BadReply as error:
            if half := len(group) // 2:
                yield from self.narrow(bank, group[:half])
                yield from self.narrow(bank, group[half:])
            else:
                yield [(group[0], error)]
        else:
            yield list(zip(group, found, strict=True))

    def in_parts(self, bank: Bank, passage: Passage, splits: int) -> list[Fact]:
        try:
            return self.ask(bank, [passage])[0]
        except TooLong:
            text = passage.said
            cuts = [match.end() for match in SENTENCE_END.finditer(text) if match.end() < len(text)]
            if not splits or not cuts:
                raise
        cut = cuts[len(cuts) // 2]
        first, second = copy.copy(passage), copy.copy(passage)
        first.words, second.words = text[:cut], text[cut:]
        return self.in_parts(bank, first, splits - 1) + self.in_parts(bank, second, splits - 1)

    def ask(self, bank: Bank, group: list[Passage]) -> list[list[Fact]]:
        mission = bank.retain_mission or bank.mission
        data: dict[str, Any] = {"context": group[0].context[:2000]} if group[0].context else {}
        data["passages"] = [
            {"passage": n, "said_on": f"{passage.local_time:%A %Y-%m-%d}", "text": passage.spoken_text}
            for n, passage in enumerate(group, 1)
        ]
        findings = LLM(bank.pk, "extract").ask_json(
            INSTRUCTIONS
            + (f"\n\nThe owner of this memory says what it is for: {mission}" if mission else ""),
            data,
            Findings.read,
            schema=Findings.wire_schema(),
            form=FORM,
            answer_tokens=4000,
            tries=3 if len(group) == 1 else 1,  # For a group, halving is the retry.
        )
        return checked(findings.facts, group)


def groups(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """Passages read together lend each other names, so they must share a document and a scope."""

    def setting(passage: Passage) -> object:
        scope = passage.tags, passage.observation_scopes, passage.key
        return passage.document.external_id, *scope, passage.context

    group: list[Passage] = []
    for passage in passages:
        full = len(group) == GROUP_PASSAGES or sum(count_tokens(p.spoken_text) for p in group) > GROUP_TOKENS
        if group and (full or setting(passage) != setting(group[0])):
            yield group
            group = []
        group.append(passage)
    if group:
        yield group


def checked(found: list[Found], group: list[Passage]) -> list[list[Fact]]:
    """Each passage's facts. One that is not borne out gives way to the passage's own words."""
    facts: list[dict[str, Fact]] = [{} for _ in group]
    by_position: dict[str, Fact] = {}
    own = [vocabulary([passage.spoken_text]) for passage in group]
    shown = vocabulary([group[0].context]).union(*own)
    for position, item in enumerate(found, 1):
        # Removing a passage removes its facts, so a fact belongs where its numbers are, whatever the model says.
        digits, said = numbers(item.text), words(item.text)
        fit = [
            (len(digits & known), n == item.passage and bool(said & known), len(said & known))
            for n, known in enumerate(own, 1)
        ]
        index = fit.index(max(fit))
        if not any(fit[index]) and 0 < item.passage <= len(group):
            index = item.passage - 1
        passage = group[index]
        if fact := borne_out(item, passage, shown):
            by_position[str(position)] = facts[index].setdefault(fact.text, fact)
        elif len(own[index] - vocabulary([passage.speaker])) > 2:  # Fewer words than that is filler.
            facts[index].setdefault(passage.spoken_text, verbatim(passage))
    for position, item in enumerate(found, 1):
        if effect := by_position.get(str(position)):
            effect.caused_by += [by_position[cause] for cause in item.caused_by if cause in by_position]
    return [list(each.values()) for each in facts]


def borne_out(item: Found, passage: Passage, shown: set[str]) -> Fact | None:
    said_at = passage.local_time
    window, stated = read_when(item.when, said_at), find_window(item.text, said_at)
    # Small models count days badly. Where the sentence itself says another time, the sentence is right.
    if stated and not (window and window[0] <= stated[1] and stated[0] <= window[1]):
        window = stated
    known = shown | vocabulary([], [said_at, *(window if window and window != stated else ())])
    if stated and stated in (read_when(item.when, said_at), find_window(passage.said, said_at)):
        known |= vocabulary([], stated)
    named = [entity for entity in item.entities if entity.name]
    entities = [(e.name, e.kind) for e in named if words(e.name) | numbers(e.name) <= shown]
    # The word that opens a sentence may be a name. The shortest are mostly some language's articles.
    first = item.text.split()[0]
    subject = words(first if first[0].isupper() and len(first) > 3 else "")
    subject |= words(" ".join(entity.name for entity in named if entity.name in item.text))
    if not (grounded(item.text, known, 1 / 3) and subject <= known and words(item.text) | numbers(item.text)):
        return None
    fact_type = "experience" if item.type.casefold() == "experience" else "world"
    start, end = window or (None, None)
    entities = entities or [(name, "") for name in find_names(item.text)]
    return Fact(item.text, fact_type, start, end, entities[:MAX_NAMES])


def read_when(when: str, said_at: datetime) -> Window | None:
    """Days are those of the speaker's clock. Words in place of a date are read by rule."""
    matches = [ISO_DAY.fullmatch(part.strip()) for part in when.split("/")]
    days: list[date] = []
    for match in matches:
        if not match:
            return find_window(when, said_at)
        year, month, day = (int(part or 0) for part in match.groups())
        try:
            last = day or calendar.monthrange(year, month or 12)[1]
            days += [date(year, month or 1, day or 1), date(year, month or 12, last)]
        except ValueError:
            return None
    if not 100 <= min(days).year <= max(days).year <= 9000:
        return None
    zone = said_at.tzinfo
    return datetime.combine(min(days), time.min, zone), datetime.combine(max(days), time.max, zone)
