"""What an LLM found in some passages, checked against the passages that it was shown."""

import calendar
import copy
import re
from datetime import date, datetime, time
from typing import Any

from pydantic import AliasChoices, Field

from memory.index.statements import DISCLOSING
from memory.kinds import Kind, classify
from memory.models import Bank, Passage
from memory.providers.llm.replies import Shape
from memory.retain.facts import Fact, verbatim
from memory.retain.grouping import LIKELY, Shown, ending, sentences_of
from memory.retain.prompt import fact_form
from memory.retain.recipes import Recipe
from memory.text.dates import Window, find_window
from memory.text.grounding import (
    ISO_DATE,
    all_known,
    grounded,
    language_of,
    overlaps,
    source_of,
    vocabulary,
    words,
)
from memory.text.names import MAX_NAMES, find_names
from memory.text.roles import ASSISTANT

LABEL_KIND = "label"
MAX_FACT_LENGTH = 2000
SHORT_ANSWER_WORDS = 6
ISO_DAY = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T[\d:.+Z-]*)?")


class Named(Shape):
    name: str = ""
    kind: str = ""


class Found(Shape):
    text: str = Field(max_length=MAX_FACT_LENGTH, validation_alias=AliasChoices("fact", "text", "what"))
    passage: int = 0
    type: str = Field(
        "world",
        validation_alias=AliasChoices("type", "fact_type"),
        json_schema_extra={"enum": ["world", "experience"]},
    )
    when: str = ""
    entities: list[Named] = []
    caused_by: list[str] = []
    labels: list[Any] = []


class Findings(Shape):
    facts: list[Found]


def reply_schema(recipe: Recipe, typed: bool = True) -> dict[str, Any]:
    """The keys of the form, in its order: the model cites before it writes."""
    schema = Findings.wire_schema()
    fact = schema["properties"]["facts"]["items"]
    known = fact["properties"] | {"labels": recipe.labels.schema()}
    fact["required"] = list(fact_form(recipe, typed))
    fact["properties"] = {name: known[name] for name in fact["required"]}
    return schema


def checked(found: list[Found], group: list[Shown], recipe: Recipe) -> list[list[Fact]]:
    """Each passage's facts. One that is not borne out gives way to the sentence that it came from."""
    facts: list[dict[str, Fact]] = [{} for _ in group]
    by_position: dict[str, Fact] = {}
    # A fact may name what was said before it, but nothing that came later.
    known = [vocabulary([group[0].passage.context, *map(ending, group[0].earlier)])]
    for shown in group:
        known.append(known[-1] | vocabulary([shown.text]))
    for position, item in enumerate(found, 1):
        if not vocabulary([ISO_DATE.sub("", item.text)]):  # Small models list blanks and the day.
            continue
        if (index := place_of(item, group)) is None or not group[index].worth_a_call:
            continue
        shown = group[index]
        if fact := borne_out(item, shown.passage, known[index + 1]):
            fact = by_position[str(position)] = facts[index].setdefault(fact.text, fact)
        elif len(words(shown.said)) > 2:
            sentences = sentences_of(shown.said)
            fact = quoted(shown.passage, sentences[source_of(item.text, sentences)])
            fact = facts[index].setdefault(fact.text, fact)
        if fact:
            add_labels(fact, item, shown.passage, recipe)
    for position, item in enumerate(found, 1):
        if effect := by_position.get(str(position)):
            effect.caused_by += [by_position[cause] for cause in item.caused_by if cause in by_position]
    return [
        [*own.values(), *passed_over(shown, list(own), recipe)]
        for shown, own in zip(group, facts, strict=True)
    ]


def place_of(item: Found, group: list[Shown]) -> int | None:
    """The passage that it cites, unless another plainly says it. Erasing a passage must erase its facts."""
    earlier = group[0].earlier
    said = [*map(ending, earlier), *(shown.text for shown in group)]
    shared = overlaps(item.text, said)
    best = max(range(len(said)), key=lambda n: (shared[n], n >= len(earlier)))
    cited = 0 if len(group) == 1 else item.passage - 1
    if 0 <= cited < len(group):
        shown, place = group[cited], len(earlier) + cited
        # "Yes please." has none of the words of what it agrees to.
        answers = best == place - 1 and shown.earlier and len(shown.said.split()) <= SHORT_ANSWER_WORDS
        if (answers and "?" in said[best]) or 2 * shared[place] >= shared[best]:
            return cited
    return best - len(earlier) if best >= len(earlier) else None


def quoted(passage: Passage, sentence: str) -> Fact:
    part = copy.copy(passage)
    part.words = sentence
    return verbatim(part)


def passed_over(shown: Shown, facts: list[str], recipe: Recipe) -> list[Fact]:
    """What people say of themselves, and a lone statement, can replace or be replaced only as a fact."""
    if shown.passage.role == ASSISTANT or recipe.mode == Bank.Extraction.CUSTOM:
        return []
    sentences = sentences_of(shown.said)
    wanted = (
        [*DISCLOSING, Kind.STATEMENT] if len(sentences) == 1 and len(words(shown.said)) > 2 else DISCLOSING
    )
    told = {sentences[source_of(fact, sentences)] for fact in facts}
    known = vocabulary(facts)  # One fact may tell two sentences.
    told |= {each for each in sentences if facts and grounded(each, known, 2 / 3)}
    chances = dict(zip(sentences, classify(sentences)[:, wanted].sum(axis=1), strict=True))
    return [quoted(shown.passage, each) for each in chances if chances[each] > LIKELY and each not in told]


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
    # Small models write said_on into the sentence, as the day of whatever it tells.
    if stated and stated[0].date() == stated[1].date() == said_at.date():
        spoken_of = find_window(passage.said, said_at)
        if not (spoken_of and spoken_of[0] <= said_at <= spoken_of[1]):
            return None
    # Small models count days badly. Where the sentence itself says another time, the sentence is right.
    if stated and not (window and window[0] <= stated[1] and stated[0] <= window[1]):
        window = stated
    known = shown | vocabulary([], [said_at, *(window if window and window != stated else ())])
    if stated and stated in (read_when(item.when, said_at), find_window(passage.said, said_at)):
        known |= vocabulary([], stated)
    elif window and window[0] <= said_at <= window[1] and not find_window(passage.said, said_at):
        window = (
            window if window[0].date() != window[1].date() else None
        )  # They date everything by its said_on.
    # Forgetting a name erases its facts, so a fact gets only names that it spells.
    named = [
        e
        for e in item.entities
        if (name := vocabulary([e.name])) and all_known(name, vocabulary([item.text]))
    ]
    entities = [(e.name, e.kind) for e in named if all_known(vocabulary([e.name]), shown)]
    # The word that opens a sentence may be a name, unless it is an article or another language's "user".
    first = item.text.split()[0]
    may_be_name = not passage.speaker or language_of(f"{passage.said} {item.text}") == "en"
    subject = words(first if may_be_name and first[0].isupper() and len(first) > 3 else "")
    subject |= words(" ".join(entity.name for entity in named))
    if not (grounded(item.text, known, 1 / 3) and all_known(subject, known)):
        return None
    by_assistant = passage.role == ASSISTANT if passage.role else item.type.casefold() == "experience"
    start, end = window or (None, None)
    entities = entities or [(name, "") for name in find_names(item.text)]
    return Fact(item.text, "experience" if by_assistant else "world", start, end, entities[:MAX_NAMES])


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
