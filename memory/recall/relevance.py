"""How surely a candidate is about the query. Unlike a score, it can be compared between queries."""

import numpy as np

from memory.recall.candidates import Candidate
from memory.recall.features import closeness
from memory.recall.query import Query

# Below this, a match is weak: as likely chance as an answer.
WEAK = 0.3
# What holding every word of the query counts, whatever the vectors say.
ALL_WORDS = 0.6
# What lying in the query's dates adds. "What happened on 8 May?" has little else to go by.
RIGHT_TIME = 0.2


def relevance(units: list[Candidate], query: Query, pairs: list[tuple[int, int]]) -> np.ndarray:
    """From 0 to 1. The two ends of a succession are about the same thing, and share the higher value."""
    held = np.array([unit.term_scores for unit in units]).reshape(len(units), len(query.terms)) > 0
    coverage = held @ np.array([term.weight for term in query.terms]) / max(query.total_weight, 1e-9)
    values = np.maximum([unit.similarity for unit in units], ALL_WORDS * coverage)
    values = np.clip(values + RIGHT_TIME * closeness(units, query), 0, 1)
    for old, new in (*pairs, *reversed(pairs)):
        values[old] = values[new] = max(values[old], values[new])
    return values
