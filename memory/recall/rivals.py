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
from memory.text.changes import (
    attributes,
    changes_attribute,
    could_replace,
    cues,
    same_subject,
    under_other_headings,
)
from memory.text.claims import Claim, read_claim, statements

LEADERS = 3
CHALLENGERS = 8
ATTRIBUTE_CHALLENGERS = 30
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
    WHERE EXISTS (
            SELECT FROM (SELECT old AS id UNION ALL SELECT fact_id FROM hindsight_observation_source
                WHERE observation_id = old) facts,
            LATERAL (SELECT FROM hindsight_supersession WHERE old_id = facts.id AND undone_at IS NOT NULL OFFSET 0) s
        )
        OR (SELECT count(DISTINCT key) FROM hindsight_unit WHERE id IN (old, new) AND key <> '') = 2
"""


def rivals(units: list[Candidate], query: Query, matches: np.ndarray) -> list[tuple[int, int]]:
    """(old, new) by their places in `units`. `matches` is how well the text of each matches the query."""
    if query.asks_event:
        return []
    best = np.argsort(-matches).tolist()
    pairs = []
    for old in best[:LEADERS]:
        close = [new for new in best[:CHALLENGERS] if matches[new] >= MATCH * matches[old]]
        asked = claims_asked_for(units[old], query)
        pairs += [
            (old, new)
            for new in (best[:ATTRIBUTE_CHALLENGERS] if asked else close)
            if updates_attribute(asked, units[old], units[new])
            or (new in close and updates(units[old], units[new], query))
        ]
    if not pairs:
        return []
    olds, news = ([units[number].id for number in side] for side in zip(*pairs, strict=True))
    apart = {place for (place,) in rows(KEPT_APART, {"olds": olds, "news": news})}
    return [pair for place, pair in enumerate(pairs, 1) if place not in apart]


def follows(old: Candidate, new: Candidate) -> bool:
    """The same speaker said it later, under no other heading, and no link has settled either."""
    one_text = old.document == new.document and not old.speaker
    later = new.mentioned > old.mentioned or (
        new.mentioned == old.mentioned and new.created > old.created and not one_text
    )
    distinct = old.fingerprint != new.fingerprint
    if not (later and distinct) or old.speaker != new.speaker or old.successor or new.successor:
        return False
    return bool(old.speaker) or not under_other_headings(old.text, new.text)


def updates(old: Candidate, new: Candidate, query: Query) -> bool:
    """Of two that match the question about equally."""
    if not follows(old, new):
        return recalls_past(old, new)
    if all(len(unit.text) <= SHORT and "?" not in unit.text for unit in (old, new)):
        return not lost_terms(old, new) and updates_claim(old, new)
    before, after = (set(NUMBER.findall(unit.text)) for unit in (old, new))
    other_value = bool(after - before and ASKS_VALUE.search(query.text))
    changed = bool(change_words.SWITCHED.search(new.text.lower()) or (other_value and NEW.search(new.text)))
    signs = other_value + changed
    # With no word of the question in the earlier one, nothing shows that both are about it.
    return bool(signs) and any(old.term_scores) and lost_terms(old, new) <= MAX_LOST_TERMS[signs]


def claims_asked_for(unit: Candidate, query: Query) -> list[Claim]:
    """Those that answer the question with something of which one has one at a time, such as a home."""
    words = {term.word for term in query.terms}
    if not attributes(unit.text.lower()):
        return []
    return [claim for claim in claims(unit) if not words.isdisjoint(claim.said) and attributes(claim.plain)]


def updates_attribute(asked: list[Claim], old: Candidate, new: Candidate) -> bool:
    """ "I moved to Berlin" shares no word with a question that "I live in Porto" answers."""
    return follows(old, new) and any(
        changes_attribute(before, after) and could_replace(before, after) and same_subject(before, after)
        for before in asked
        if any(pattern.search(new.text.lower()) for pattern in attributes(before.plain))
        for after in claims(new)
    )


def claims(unit: Candidate) -> list[Claim]:
    return [read_claim(text) for text in statements(unit.text, unit.speaker)]


def updates_claim(old: Candidate, new: Candidate) -> bool:
    for before, after in product(claims(old), claims(new)):
        if could_replace(before, after) and (found := cues(before, after))["same subject"]:
            restated = found["only the value differs"] or (
                found["same verb, and a change"] and before.verb != "be"
            )
            if (restated and not found["verb of many"]) or any(found[name] for name in CLAIM_CUES):
                return True
    return False


def recalls_past(old: Candidate, new: Candidate) -> bool:
    """ "I used to live in Denver" is outdated by its own words, whenever it was said."""
    return (
        len(old.text) <= SHORT
        and [bool(FORMERLY.search(unit.text)) for unit in (old, new)] == [True, False]
        and any(old.term_scores)
        and not lost_terms(old, new)
    )


def lost_terms(old: Candidate, new: Candidate) -> float:
    """The share of the earlier one's keyword score that comes from words which the later one lacks."""
    lost = sum(mine for mine, theirs in zip(old.term_scores, new.term_scores, strict=True) if not theirs)
    return lost / (sum(old.term_scores) or 1)
