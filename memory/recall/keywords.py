"""BM25 in PostgreSQL, on a bank's own statistics."""

import uuid

from memory.recall.corpus import Corpus, rows
from memory.recall.query import Query, Term

K1 = 1.2
B = 0.4  # Memories are short, and a longer one is more often a fuller one than a wordier one.
POSTINGS_PER_RESULT = 30
POSTINGS_PER_UNIT = 3  # Reading so many through the index costs what looking up one unit's terms does.


def term_scores(query: Query) -> list[str]:
    """SQL for each term's part of the score of the row whose `terms` are in reach."""
    norm = f"{K1 * (1 - B)}::float8 + {K1 * B / query.average_length}::float8 * cardinality(terms)"
    scores = []
    for term in query.terms:
        held = " OR ".join(f"{key}::bigint = ANY(terms)" for key in term.keys)
        count = " + ".join(f"cardinality(array_positions(terms, {key}::bigint))" for key in term.keys)
        scores.append(
            f"CASE WHEN {held} THEN {term.weight * (K1 + 1)}::float8 / (1 + ({norm}) / ({count})) ELSE 0 END"
        )
    return scores


def array(terms: list[Term]) -> str:
    return f"'{{{','.join(str(key) for term in terms for key in term.keys)}}}'::bigint[]"


def best_matches(corpus: Corpus, query: Query, limit: int) -> list[uuid.UUID]:
    return [pk for (pk,) in rows(matches(corpus, query, limit, limit))] if query.terms else []


def matches(corpus: Corpus, query: Query, depth: int, limit: int) -> str:
    """SQL. Common terms add to a score, but only the rarest bring rows in, so the work does not grow with the bank."""
    if not query.terms:
        return ""
    budget = POSTINGS_PER_RESULT * depth
    is_small_bank = corpus.bank_units <= 2 * budget and corpus.sees_most()
    rare, postings = [], 0
    for term in query.terms:
        if (postings := postings + term.units) <= budget or is_small_bank:
            rare.append(term)
    common = query.terms[len(rare) :]

    if corpus.size <= 2 * budget and (common or POSTINGS_PER_UNIT * corpus.size < postings):
        sources = [
            "SELECT t.* FROM hindsight_unit, LATERAL (SELECT * FROM hindsight_unit_terms WHERE unit_id = id OFFSET 0) t"
            f" WHERE {corpus.visible} AND terms && {array(query.terms)}"
        ]
    else:
        sources = [f"SELECT * FROM hindsight_unit_terms WHERE terms && {array(rare)}"] if rare else []
        # A sample for a narrow scope must be drawn from it. For a wide one, the last step's check is enough.
        in_scope = "" if corpus.sees_most() else f", {corpus.among('id = unit_id')} u"
        # Two common terms together are rare. With nothing rare at all, a sample of the least common will do.
        for together in [common[:2]] * (len(common) > 1) + [common[:1]] * (not rare):
            holds_all = " AND ".join(f"terms && {array([term])}" for term in together)
            sources.append(
                f"(WITH found AS MATERIALIZED (SELECT * FROM hindsight_unit_terms WHERE {holds_all})"
                f" SELECT found.* FROM found{in_scope} LIMIT {budget // 3})"
            )
    return f"""
        SELECT unit_id FROM (
            SELECT DISTINCT unit_id, {" + ".join(term_scores(query))} AS score
            FROM ({" UNION ALL ".join(sources)}) matches
            ORDER BY score DESC OFFSET 0
        ) ranked, {corpus.among("id = unit_id")} u ORDER BY score DESC LIMIT {limit:d}
    """
