"""Extraction with an LLM. What the model writes is checked against the passages that it was shown."""

import calendar
import copy
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import islice
from typing import Any

from pydantic import Field

from memory.conf import conf
from memory.errors import BadReply, Misconfigured, ProviderError, SpendingCapReached
from memory.models import Bank, Passage
from memory.providers.llm.calls import LLM
from memory.providers.llm.contract import TooLong
from memory.providers.llm.replies import Shape
from memory.providers.llm.spending import cap_of
from memory.providers.llm.transport import in_thread
from memory.retain import prompt
from memory.retain.facts import Fact, Outcomes, verbatim
from memory.retain.grouping import groups
from memory.retain.recipes import Recipe
from memory.text.dates import Window, find_window
from memory.text.grounding import grounded, numbers, vocabulary, words
from memory.text.names import MAX_NAMES, find_names
from memory.text.sentences import sentence_spans

LABEL_KIND = "label"
MAX_SPLITS = 2
MAX_FACT_LENGTH = 2000
ISO_DAY = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T[\d:.+Z-]*)?")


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
    labels: list[Any] = []

    @classmethod
    def synonyms(cls) -> dict[str, str]:
        return {"what": "text", "fact": "text", "fact_type": "type"}


class Findings(Shape):
    facts: list[Found]


def reply_schema(recipe: Recipe) -> dict[str, Any]:
    schema = Findings.wire_schema()
    fact = schema["properties"]["facts"]["items"]
    if recipe.labels:
        fact["properties"]["labels"] = recipe.labels.schema()
    else:
        del fact["properties"]["labels"]
        fact["required"].remove("labels")
    return schema


class LLMExtractor:
    def __init__(self) -> None:
        self.llms: list[LLM] = []

    def extract(self, bank: Bank, passages: Sequence[Passage]) -> Iterator[Outcomes]:
        if not isinstance(conf.LLM_CONCURRENCY, int) or conf.LLM_CONCURRENCY < 1:
            raise Misconfigured("HINDSIGHT_LLM_CONCURRENCY must be a whole number, 1 or more.")
        waiting = groups(bank, passages)
        while wave := list(islice(waiting, conf.LLM_CONCURRENCY)):
            cap = cap_of(bank.pk)
            readers = [Reader(LLM(bank.pk, "extract", bank_cap=cap), *group) for group in wave]
            self.llms += [reader.llm for reader in readers]
            if len(readers) > 1:
                for call in [in_thread(reader.read) for reader in readers]:
                    call.result()
            for reader in readers:
                # Each call reserves its worst case, so one that found no room may fit once the others are done.
                if len(readers) == 1 or isinstance(reader.error, SpendingCapReached):
                    reader.read()
            yield [outcome for reader in readers for outcome in reader.outcomes]
            if error := next((reader.error for reader in readers if reader.error), None):
                raise error

    def tokens_used(self) -> tuple[int, int]:
        return sum(llm.input_tokens for llm in self.llms), sum(llm.output_tokens for llm in self.llms)


class Reader:
    """Reads one group. What it has paid for is kept when a provider's error stops it, and it can go on later."""

    def __init__(self, llm: LLM, recipe: Recipe, group: list[Passage]) -> None:
        self.llm, self.recipe, self.group = llm, recipe, group
        self.outcomes: Outcomes = []
        self.error: ProviderError | None = None

    def read(self) -> None:
        self.error, rest = None, self.group[len(self.outcomes) :]
        if self.recipe.mode == Bank.Extraction.VERBATIM:
            self.outcomes += [(passage, [verbatim(passage)]) for passage in rest]
            return
        try:
            self.narrow(rest)
        except ProviderError as error:
            self.error = error

    def narrow(self, group: list[Passage]) -> None:
        """Halve a group that got a bad reply, so that one passage cannot fail the others."""
        try:
            found = self.ask(group) if len(group) > 1 else [self.in_parts(group[0], MAX_SPLITS)]
        except BadReply as error:
            if half := len(group) // 2:
                self.narrow(group[:half])
                self.narrow(group[half:])
            else:
                self.outcomes.append((group[0], error))
        else:
            self.outcomes += zip(group, found, strict=True)

    def in_parts(self, passage: Passage, splits: int) -> list[Fact]:
        try:
            return self.ask([passage])[0]
        except TooLong:
            text = passage.said
            cuts = [start for start, _ in sentence_spans(text)[1:]]
            if not splits or not cuts:
                raise
        cut = cuts[len(cuts) // 2]
        first, second = copy.copy(passage), copy.copy(passage)
        first.words, second.words = text[:cut], text[cut:]
        return self.in_parts(first, splits - 1) + self.in_parts(second, splits - 1)

    def ask(self, group: list[Passage]) -> list[list[Fact]]:
        data: dict[str, Any] = {"context": group[0].context[:2000]} if group[0].context else {}
        data["passages"] = [
            {"passage": n, "said_on": f"{passage.local_time:%A %Y-%m-%d}", "text": passage.spoken_text}
            for n, passage in enumerate(group, 1)
        ]
        findings = self.llm.ask_json(
            prompt.instructions(self.recipe),
            data,
            Findings.read,
            schema=reply_schema(self.recipe),
            form=prompt.form(self.recipe),
            answer_tokens=4000,
            tries=3 if len(group) == 1 else 1,  # For a group, halving is the retry.
        )
        return checked(findings.facts, group, self.recipe)


def checked(found: list[Found], group: list[Passage], recipe: Recipe) -> list[list[Fact]]:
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
            fact = by_position[str(position)] = facts[index].setdefault(fact.text, fact)
        elif len(own[index] - vocabulary([passage.speaker])) > 2:  # Fewer words than that is filler.
            fact = facts[index].setdefault(passage.spoken_text, verbatim(passage))
        if fact:
            add_labels(fact, item, passage, recipe)
    for position, item in enumerate(found, 1):
        if effect := by_position.get(str(position)):
            effect.caused_by += [by_position[cause] for cause in item.caused_by if cause in by_position]
    return [list(each.values()) for each in facts]


def add_labels(fact: Fact, item: Found, passage: Passage, recipe: Recipe) -> None:
    labels = recipe.labels.admitted([*item.labels, *(entity.name for entity in item.entities)])
    kept = [
        (name, kind)
        for name, kind in fact.entities
        if name not in labels and (recipe.free_form_entities or kind == LABEL_KIND)
    ]
    fact.entities = kept + [(label, LABEL_KIND) for label in labels]
    if not passage.key:  # A keyed fact replaces the last with the same tags, which must not hang on a label.
        tags = {label for label, as_tag in labels.items() if as_tag}
        fact.label_tags = sorted(tags.union(fact.label_tags).difference(passage.tags))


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
