"""BM25 in PostgreSQL, on a bank's own statistics."""

import uuid

from memory.recall.corpus import Corpus, rows
from memory.recall.query import Query, Term

K1 = 1.2
B = 0.4  # Memories are short, and a longer one is more often a fuller one than a wordier one.
POSTINGS_PER_RESULT = 30
POSTINGS_PER_UNIT = 3  # Reading so many through the index costs what looking up one unit's terms does.
MAX_HASHED = 80_000  # Well above any small scope, and within the default `work_mem`.
WHOLE_SCOPE = """
    SELECT unit_id, terms FROM (SELECT id FROM {units}) u,
        LATERAL (SELECT * FROM hindsight_unit_terms WHERE unit_id = id OFFSET 0) t WHERE terms && {terms}
"""
# The rare terms' rows come first, so the limit cuts only the sample.
BY_POSTINGS = "WITH found AS MATERIALIZED ({found}) SELECT * FROM found WHERE {in_scope} LIMIT {limit}"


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


def matches(corpus: Corpus, query: Query, depth: int, limit: int, scope: str = "") -> str:
    """SQL. `scope` names a WITH query of the visible ids, if the statement has one.

    Common terms add to a score, but only the rarest bring rows in, so the work does not grow with the bank.
    """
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
        source = WHOLE_SCOPE.format(units=scope or corpus.units, terms=array(query.terms))
    else:
        # Two common terms together are rare. With nothing rare at all, a sample of the least common will do.
        wanted = [f"terms && {array(rare)}"] if rare else []
        for together in [common[:2]] * (len(common) > 1) + [common[:1]] * (not rare):
            wanted.append(" AND ".join(f"terms && {array([term])}" for term in together))
        source = BY_POSTINGS.format(
            found=" UNION ALL ".join(
                f"SELECT unit_id, terms FROM hindsight_unit_terms WHERE {w}" for w in wanted
            ),
            in_scope=in_scope(corpus, scope),
            limit=sum(term.units for term in rare) + budget // 3,
        )
    return f"""
        SELECT unit_id FROM (
            SELECT DISTINCT unit_id, {" + ".join(term_scores(query))} AS score FROM ({source}) matches
            ORDER BY score DESC OFFSET 0
        ) ranked, {corpus.among("id = unit_id")} u ORDER BY score DESC LIMIT {limit:d}
    """


def in_scope(corpus: Corpus, scope: str) -> str:
    """An early check of `unit_id`, for a scope so narrow that the last step's would leave too little."""
    if corpus.sees_most():
        return "true"
    if scope:  # With `IS TRUE`, and a limit that it never reaches, the planner hashes the ids once.
        return f"(unit_id IN (SELECT id FROM {scope} LIMIT {MAX_HASHED})) IS TRUE"
    return f"EXISTS (SELECT FROM {corpus.among('id = unit_id')} u OFFSET 0)"
