"""Putting what holds now ahead of what it replaced, unless the question is about the past."""

import re
from collections import defaultdict

import numpy as np

from memory.recall.candidates import Candidate
from memory.recall.query import Query
from memory.text.words import keywords

# How far a unit is put ahead of the one that it must precede.
JUST_AHEAD = 0.002
# "I was born in Hull" corrects "I was born in York", and a question in the same tense asks for the correction.
PAST_TENSE = re.compile(r"\b(?:was|were)\b")


def successions(units: list[Candidate]) -> list[tuple[int, int]]:
    """(old, new) by their places in `units`. What repeats a successor, as its observation does, is one too."""
    places = {unit.id: place for place, unit in enumerate(units)}
    observations = defaultdict(list)
    for place, unit in enumerate(units):
        if unit.is_observation:
            observations[unit.fingerprint].append(place)
    return [
        (old, new)
        for old, unit in enumerate(units)
        for later in (places[pk] for pk in unit.leads_to if pk in places)
        for new in (later, *observations[units[later].fingerprint])
        if new != old and units[new].mentioned >= units[later].mentioned
    ]


def currency(
    units: list[Candidate], query: Query, pairs: list[tuple[int, int]], scores: np.ndarray
) -> np.ndarray:
    """What lifts, of each pair, the one that held at the time asked about. Nothing ever sinks."""
    lifted = scores.copy()
    pairs = [(old, new) for old, new in pairs if not asks_for_the_rest(query, units[old])]
    pairs = sorted(pairs, key=lambda pair: (units[pair[1]].mentioned, units[pair[1]].created))
    until = query.window[1].timestamp() if query.window else float("inf")
    held = [(old, new) for old, new in pairs if units[new].mentioned <= until]
    for old, new in held:
        lifted[new] = max(lifted[new], lifted[old] + JUST_AHEAD)
    # Not yet replaced at the time asked about.
    for old, new in reversed(pairs[len(held) :]):
        if not happened_by(units[new], until):
            lifted[old] = max(lifted[old], lifted[new] + JUST_AHEAD)
    if query.asks_past and not query.window:
        replaced = {old for old, _ in pairs}
        for old, new in pairs:
            if new not in replaced and not all(PAST_TENSE.search(units[n].text) for n in (old, new)):
                lifted[old] = max(lifted[old], lifted[new] + JUST_AHEAD)
    return lifted - scores


def asks_for_the_rest(query: Query, unit: Candidate) -> bool:
    """Whether what still holds of a partly outdated text has more of the query's words than what does not."""
    if not unit.outdated:
        return False
    outdated = set(keywords(" ".join(unit.text[part.start : part.end] for part in unit.outdated)))
    said = set(keywords(unit.text.removeprefix(f"{unit.speaker}:")))
    return (
        sum(
            -term.weight if term.word in outdated else term.weight
            for term in query.terms
            if term.word in said
        )
        > 0
    )


def happened_by(unit: Candidate, moment: float) -> bool:
    """Something told in June may be about March."""
    return unit.start is not None and unit.start <= moment
