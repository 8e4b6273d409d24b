"""Which candidates had been replaced, and by what."""

from memory.recall.candidates import Candidate, describe
from memory.recall.corpus import Corpus, literal, rows
from memory.recall.query import Query

# The fact that had replaced the fact `old` by a given time. A person's word comes first, then a key's.
SUCCESSOR = """
    SELECT n.id, n.mentioned_at FROM hindsight_supersession s,
        LATERAL (SELECT id, mentioned_at FROM hindsight_unit WHERE id = s.new_id OFFSET 0) n
    WHERE s.old_id = {old} AND s.undone_at IS NULL AND n.mentioned_at <= %(as_of)s::timestamptz
    ORDER BY s.decided_by <> 'person', s.decided_by <> 'key', n.mentioned_at LIMIT 1
"""
# An observation is replaced when the fact that last said it is.
LATEST_SOURCE_OR_ITSELF = """
    coalesce((
        SELECT f.id FROM hindsight_observation_source,
            LATERAL (SELECT id, mentioned_at FROM hindsight_unit WHERE id = fact_id OFFSET 0) f
        WHERE observation_id = wanted ORDER BY f.mentioned_at DESC LIMIT 1
    ), wanted)
"""
SUCCESSORS = f"""
    SELECT wanted::text, successor.id::text, date_part('epoch', successor.mentioned_at)
    FROM unnest(%(ids)s::uuid[]) wanted, LATERAL ({SUCCESSOR.format(old=LATEST_SOURCE_OR_ITSELF)}) successor
"""
# Everything that follows from the given facts, however long the chain.
LATER_FACTS = f"""
    WITH RECURSIVE later (id) AS (
        SELECT unnest(%(ids)s::uuid[])
        UNION SELECT successor.id FROM later, LATERAL ({SUCCESSOR.format(old="later.id")}) successor
    ) SELECT id::text FROM later
"""


def with_successors(corpus: Corpus, query: Query, units: list[Candidate]) -> list[Candidate]:
    """What replaced a candidate is one too, in whatever words it was said."""
    units = _linked(corpus, units)
    known = {unit.id for unit in units}
    if missing := {unit.successor for unit in units if unit.successor} - known:
        later = rows(LATER_FACTS, {"ids": literal(missing), "as_of": corpus.as_of or "infinity"})
        units += _linked(corpus, describe(corpus, query, {pk for (pk,) in later} - known))
    return units


def _linked(corpus: Corpus, units: list[Candidate]) -> list[Candidate]:
    if not (ids := [unit.id for unit in units if unit.ever_replaced or unit.is_observation]):
        return units
    found = rows(SUCCESSORS, {"ids": literal(ids), "as_of": corpus.as_of or "infinity"})
    links = {old: {"successor": new, "superseded": said} for old, new, said in found}
    return [unit._replace(**links[unit.id]) if unit.id in links else unit for unit in units]
