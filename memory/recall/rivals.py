"""Finding, among the best candidates, a later one that seems to update an earlier one although no link says so.

The question is the evidence that consolidation lacks: two passages that answer it about equally well, with
different values, are about the same thing. A rival only changes places; nothing is marked or stored.
"""

import re
from itertools import product

import numpy as np

from memory.recall.candidates import Candidate
from memory.recall.corpus import rows
from memory.recall.query import Query
from memory.text import change_words
from memory.text.changes import could_replace, cues
from memory.text.claims import read_claim, statements

LEADERS = 3
CHALLENGERS = 8
# Up to this length, a text is read as a claim. In a longer one, only values and words of change are looked for.
SHORT = 160
# The share of the earlier candidate's match that the later one needs.
MATCH = 0.5
# How much of the question a long one may leave out, with one sign of an update and with both.
MAX_LOST_TERMS = {1: 0.55, 2: 0.85}
CLAIM_CUES = ("ends it", "same attribute", "word of change")
NEW = re.compile(r"\b(?:new|now)\b", re.IGNORECASE)
FORMERLY = re.compile(
    r"(?<!am )(?<!'m )(?<!is )(?<!are )\bused to\b|\b(?:formerly|previously)\b", re.IGNORECASE
)
NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,:]\d+)*")
ASKS_VALUE = re.compile(
    r"\b(?:how (?:many|much|long|often|old|far|big)|when|time|date|day|deadline|budget|cost|price|rate|score|number|"
    r"amount|total|percentage|limit|version|goal|target|size|count)\b",
    re.IGNORECASE,
)
# The pairs that a person has declared to hold together, or that different keys keep apart.
KEPT_APART = """
    SELECT place FROM unnest(%(olds)s::uuid[], %(news)s::uuid[]) WITH ORDINALITY pair (old, new, place)
    WHERE EXISTS (SELECT FROM hindsight_supersession WHERE old_id = old AND undone_at IS NOT NULL OFFSET 0)
        OR (SELECT count(DISTINCT key) FROM hindsight_unit WHERE id IN (old, new) AND key <> '') = 2
"""


def rivals(units: list[Candidate], query: Query, matches: np.ndarray) -> list[tuple[int, int]]:
    """(old, new) by their places in `units`. `matches` is how well the text of each matches the query."""
    if query.asks_event:
        return []
    best = np.argsort(-matches)[:CHALLENGERS].tolist()
    pairs = [
        (old, new)
        for old, new in product(best[:LEADERS], best)
        if matches[new] >= MATCH * matches[old]
        and (recalls_past(units[old], units[new]) or updates(units[old], units[new], query))
    ]
    if not pairs:
        return []
    olds, news = ([units[number].id for number in side] for side in zip(*pairs, strict=True))
    apart = {place for (place,) in rows(KEPT_APART, {"olds": olds, "news": news})}
    return [pair for place, pair in enumerate(pairs, 1) if place not in apart]


def follows(old: Candidate, new: Candidate) -> bool:
    """The same speaker said it later, and no link has settled either."""
    one_text = old.document == new.document and not old.speaker
    later = new.mentioned > old.mentioned or (
        new.mentioned == old.mentioned and new.created > old.created and not one_text
    )
    distinct = old.fingerprint != new.fingerprint
    return later and distinct and old.speaker == new.speaker and not (old.successor or new.successor)


def updates(old: Candidate, new: Candidate, query: Query) -> bool:
    if not follows(old, new):
        return False
    if all(len(unit.text) <= SHORT and "?" not in unit.text for unit in (old, new)):
        return not lost_terms(old, new) and updates_claim(old, new)
    before, after = (set(NUMBER.findall(unit.text)) for unit in (old, new))
    other_value = bool(after - before and ASKS_VALUE.search(query.text))
    changed = bool(change_words.SWITCHED.search(new.text.lower()) or (other_value and NEW.search(new.text)))
    signs = other_value + changed
    return bool(signs) and lost_terms(old, new) <= MAX_LOST_TERMS[signs]


def updates_claim(old: Candidate, new: Candidate) -> bool:
    said = (map(read_claim, statements(unit.text, unit.speaker)) for unit in (old, new))
    for before, after in product(*said):
        if could_replace(before, after) and (found := cues(before, after))["same subject"]:
            restated = found["only the value differs"] or (
                found["same verb, and a change"] and before.verb != "be"
            )
            if (restated and not found["verb of many"]) or any(found[name] for name in CLAIM_CUES):
                return True
    return False


def recalls_past(old: Candidate, new: Candidate) -> bool:
    """ "I used to live in Denver" is outdated by its own words, whenever it was said."""
    former = [bool(FORMERLY.search(unit.text)) for unit in (old, new)]
    return (
        len(old.text) <= SHORT
        and former == [True, False]
        and any(old.term_scores)
        and not lost_terms(old, new)
    )


def lost_terms(old: Candidate, new: Candidate) -> float:
    """The share of the earlier one's keyword score that comes from words which the later one lacks."""
    lost = sum(mine for mine, theirs in zip(old.term_scores, new.term_scores, strict=True) if not theirs)
    return lost / (sum(old.term_scores) or 1)
