"""One candidate for a passage and the facts that an LLM drew from it.

The passage is ranked, as with no LLM, and matches as well as the best of its facts does.
"""

import uuid
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from memory.index.statements import CERTAIN, SENTENCE, Personal
from memory.kinds import Kind
from memory.recall.candidates import Candidate
from memory.recall.features import EMPTY
from memory.recall.ranking import Ranking
from memory.recall.results import Outdated
from memory.text.dates import find_window
from memory.text.grounding import all_known, among, marks, source_of, vocabulary, words

DATE_WORDS = 2  # "Last week" may give way to a date.
Span = tuple[int, int]


def one_for_each_passage(units: list[Candidate], for_prompt: bool) -> list[Candidate]:
    """Facts whose passage is out of reach stay as they are. The order is kept."""
    passages = {unit.passage_id: unit for unit in units if unit.search_only}
    facts = defaultdict(list)
    for unit in units:
        if unit.passage_id in passages and not unit.search_only:
            facts[unit.passage_id].append(unit)
    joined: dict[str, Candidate] = {}
    homes: dict[str, str] = {}
    for pk, drawn in facts.items():
        passage, apart = with_links(passages[pk], drawn)
        joined[passage.id] = whole = with_matches(passage, drawn, for_prompt)
        homes |= {unit.id: whole.id for unit in (passage, *drawn) if unit.id not in apart}
    at_hand = {unit.passage_id for unit in units if unit.passage_id}  # Also those that are their one fact.
    kept = (
        joined.get(unit.id, unit)._replace(repeats_passage=unit.only_passage in at_hand)
        for unit in units
        if unit.id in joined or unit.id not in homes
    )
    return [renamed(unit, homes) for unit in kept if not (for_prompt and unit.repeats_passage)]


def telling(passage: Candidate) -> list[Span]:
    """Its sentences that say something, or else all. A request that is no question does."""
    sentences = np.frombuffer(passage.sentences, SENTENCE)
    kinds = sentences["kinds"]
    tells = [not passage.text.endswith(("?", "？"), 0, end) for _, end, _ in sentences.tolist()]
    full = sentences[kinds[:, EMPTY].sum(axis=1) - kinds[:, Kind.REQUEST] * tells < CERTAIN / 2]
    return [(start, end) for start, end, _ in (full if len(full) else sentences).tolist()]


def with_links(passage: Candidate, facts: list[Candidate]) -> tuple[Candidate, set[str]]:
    """A sentence is replaced when a fact from it is. Also returns the facts of such sentences that still hold."""
    passage = passage._replace(
        leads_to=tuple(dict.fromkeys(pk for unit in (passage, *facts) for pk in unit.leads_to)),
        maybe_replaced_by=tuple(pair for unit in (passage, *facts) for pair in unit.maybe_replaced_by),
    )
    if passage.successor or not passage.leads_to:
        return passage, set()
    spans = telling(passage)
    source = {
        fact.id: spans[source_of(fact.text, [passage.text[slice(*s)] for s in spans])] for fact in facts
    }
    if all(fact.successor for fact in facts) and set(source.values()) == set(spans):
        last = max(facts, key=lambda fact: fact.superseded or 0)
        return passage._replace(
            successor=last.successor, superseded=last.superseded, taken_back=last.taken_back
        ), set()
    parts = {source[fact.id]: part for fact in facts for part in ended(fact)}
    parts |= {(part.start, part.end): part for part in passage.outdated}
    outdated = tuple(replace(part, start=start, end=end) for (start, end), part in sorted(parts.items()))
    holding = {fact.id for fact in facts if source[fact.id] in parts and not ended(fact)}
    return passage._replace(outdated=outdated), holding


def ended(fact: Candidate) -> tuple[Outdated, ...]:
    if not fact.successor:
        return fact.outdated
    said = datetime.fromtimestamp(fact.superseded or 0, UTC)
    return (Outdated(0, len(fact.text), said, uuid.UUID(fact.successor), fact.taken_back),)


def with_matches(passage: Candidate, facts: list[Candidate], for_prompt: bool) -> Candidate:
    every = [passage, *facts]
    dated = next((unit for unit in every if unit.start is not None), passage)
    wording = better_wording(passage, facts, for_prompt)
    return passage._replace(
        id=(wording or passage).id,
        similarity=max(unit.similarity for unit in every),
        signs=b"".join(unit.signs for unit in every),
        term_scores=[max(scores) for scores in zip(*(unit.term_scores for unit in every), strict=True)],
        entities=max(unit.entities for unit in every),
        causes=[pk for fact in facts for pk in fact.causes],
        tags=sorted({tag for unit in every for tag in unit.tags}),
        start=dated.start,
        end=dated.end,
        wording=wording,
    )


def better_wording(passage: Candidate, facts: list[Candidate], for_prompt: bool) -> Candidate | None:
    """A fact that loses nothing of the passage, or outside a prompt, one that names more of what was asked.

    A prompt always has a standing instruction or constraint in the person's own words.
    """
    if passage.outdated or (for_prompt and passage.personal >= Personal.CONSTRAINT):
        return None
    fact = max(facts, key=lambda fact: (np.count_nonzero(fact.term_scores), fact.similarity))
    said = " ".join(passage.text[start:end] for start, end in telling(passage))
    known, own = vocabulary([fact.text]), words(said)
    has, finds = (np.array(unit.term_scores) > 0 for unit in (passage, fact))
    if (has & ~finds).any() or not all_known(marks(said), known):
        return None
    lost = own - among(own, known)
    dated = passage.start is not None and fact.start is not None
    whole = not lost or (dated and len(lost) <= DATE_WORDS and all(tells_time(word, said) for word in lost))
    return fact if whole or (not for_prompt and (finds & ~has).any()) else None


def tells_time(word: str, text: str) -> bool:
    """Whether the text would give another date without it."""
    without, now = " ".join(each for each in text.split() if word not in words(each)), datetime.now(UTC)
    return find_window(without, now) != find_window(text, now)


def renamed(unit: Candidate, ids: dict[str, str]) -> Candidate:
    """With its links led to other candidates."""

    def new(pk: object) -> str:
        return ids.get(str(pk), str(pk))

    return unit._replace(
        successor=unit.successor and new(unit.successor),
        outdated=tuple(replace(p, superseded_by=uuid.UUID(new(p.superseded_by))) for p in unit.outdated),
        leads_to=tuple(map(new, unit.leads_to)),
        maybe_replaced_by=tuple((new(pk), confidence) for pk, confidence in unit.maybe_replaced_by),
        causes=[new(pk) for pk in unit.causes if new(pk) != unit.id],
    )


def reword(ranking: Ranking) -> None:
    """Show the better wordings. An observation that repeats a passage goes last, unless it is to stand in for it."""
    names = ("pk", "text", "sentences", "fact_type", "tags", "start", "end")
    ranking.units = [
        unit._replace(**{name: getattr(unit.wording, name) for name in names}) if unit.wording else unit
        for unit in ranking.units
    ]
    standing_in = {number for observations in ranking.covered_by.values() for number in observations}
    ranking.order.sort(key=lambda number: ranking.units[number].repeats_passage and number not in standing_in)
