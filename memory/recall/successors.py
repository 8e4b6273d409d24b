"""Which candidates had been replaced, and by what."""

import uuid
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

from memory.recall.candidates import Candidate, describe
from memory.recall.corpus import Corpus, literal, rows
from memory.recall.query import Query
from memory.recall.results import Outdated

# Of a key's long chain, only so many values are read before its end, and before the time that is asked about.
LAST_VALUES = 5

# An observation is replaced when the fact that last said it is.
LATEST_SOURCE_OR_ITSELF = """
    coalesce((
        SELECT f.id FROM hindsight_observation_source,
            LATERAL (SELECT id, mentioned_at FROM hindsight_unit WHERE id = fact_id OFFSET 0) f
        WHERE observation_id = wanted ORDER BY f.mentioned_at DESC LIMIT 1
    ), wanted)
"""
# A person's word comes first, then a key's.
BY_AUTHORITY = "decided_by <> 'person', decided_by <> 'key', n.mentioned_at"
LATER = "LATERAL (SELECT * FROM hindsight_unit WHERE id = s.new_id AND mentioned_at <= %(as_of)s OFFSET 0) n"
# A person who has undone a link has overruled the judge's doubts too. The place of a part is its fact's alone.
LINKS = f"""
    SELECT wanted::text, n.id::text, date_part('epoch', n.mentioned_at), decided_by IS NOT NULL,
        confidence, takes_back, start, "end"
    FROM unnest(%(ids)s::uuid[]) wanted,
        LATERAL (SELECT id, text FROM hindsight_unit WHERE id = {LATEST_SOURCE_OR_ITSELF} OFFSET 0) old,
        LATERAL (
            SELECT new_id, decided_by, confidence, takes_back, start, "end" FROM hindsight_supersession
            WHERE old_id = old.id AND undone_at IS NULL
                AND (start IS NULL OR old.text = (SELECT text FROM hindsight_unit WHERE id = wanted))
            UNION ALL SELECT new_id, NULL, confidence, false, NULL, NULL FROM hindsight_possible_change
            WHERE old_id = old.id AND NOT EXISTS (
                SELECT FROM hindsight_supersession WHERE old_id = old.id AND undone_at IS NOT NULL OFFSET 0
            )
        ) s, {LATER}
    ORDER BY {BY_AUTHORITY}
"""
# Each fact that follows from the given ones, and the next. A key's chain is left at once for its last values.
STEPS = f"""
    WITH RECURSIVE steps (previous, id) AS (
        SELECT NULL::uuid, unnest(%(ids)s::uuid[])
        UNION SELECT steps.id, coalesce(far.id, n.id) FROM steps, LATERAL (
            SELECT n.*, decided_by FROM hindsight_supersession s, {LATER}
            WHERE old_id = steps.id AND undone_at IS NULL AND start IS NULL ORDER BY {BY_AUTHORITY} LIMIT 1
        ) n LEFT JOIN LATERAL (
            SELECT id FROM hindsight_unit
            WHERE n.decided_by = 'key' AND bank_id = n.bank_id AND key = n.key AND key <> ''
                AND hindsight_tag_set(tags) = hindsight_tag_set(n.tags) AND invalidated_at IS NULL
                AND mentioned_at > n.mentioned_at
                AND mentioned_at <= least(%(as_of)s, CASE WHEN n.mentioned_at <= %(until)s THEN %(until)s END)
            ORDER BY mentioned_at DESC OFFSET {LAST_VALUES - 1} LIMIT 1
        ) far ON true
    ) SELECT previous::text, id::text FROM steps
"""
NEVER = datetime.max.replace(tzinfo=UTC)


class Later(NamedTuple):
    id: str
    mentioned: float
    is_linked: bool
    confidence: float
    takes_back: bool
    start: int | None
    end: int


def with_successors(corpus: Corpus, query: Query, units: list[Candidate]) -> list[Candidate]:
    """What replaced a candidate is one too, in whatever words it was said."""
    units = linked(corpus, units)
    known = {unit.id for unit in units}
    doubts = {pk for unit in units for pk, _ in unit.maybe_replaced_by}
    if not (missing := {pk for unit in units for pk in unit.leads_to}.union(doubts) - known):
        return units
    until = query.window[1] if query.window else NEVER
    steps = rows(STEPS, {"ids": literal(missing), "as_of": corpus.as_of or NEVER, "until": until})
    following = dict(steps)
    return units + [
        unit._replace(leads_to=(*unit.leads_to, following[unit.id])) if unit.id in following else unit
        for unit in linked(corpus, describe(corpus, query, {pk for _, pk in steps} - known))
    ]


def linked(corpus: Corpus, units: list[Candidate]) -> list[Candidate]:
    if not (ids := [unit.id for unit in units if unit.ever_replaced or unit.is_observation]):
        return units
    found = defaultdict(list)
    for old, *later in rows(LINKS, {"ids": literal(ids), "as_of": corpus.as_of or NEVER}):
        found[old].append(Later(*later))
    return [unit._replace(**changes(found[unit.id])) if unit.id in found else unit for unit in units]


def changes(found: list[Later]) -> dict[str, Any]:
    """The fields of a candidate. Of several links from the same words, the first counts."""
    links = {later.start: later for later in reversed(found) if later.is_linked}
    if whole := links.get(None):
        return {
            "successor": whole.id,
            "superseded": whole.mentioned,
            "taken_back": whole.takes_back,
            "leads_to": (whole.id,),
        }
    return {
        "outdated": tuple(
            Outdated(
                start,
                part.end,
                datetime.fromtimestamp(part.mentioned, UTC),
                uuid.UUID(part.id),
                part.takes_back,
            )
            for start, part in sorted(links.items())
            if start is not None
        ),
        "leads_to": tuple(part.id for part in links.values()),
        "maybe_replaced_by": tuple((later.id, later.confidence) for later in found if not later.is_linked),
    }
