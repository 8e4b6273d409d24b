"""The candidates of one recall, read with all that ranking and the results need."""

import uuid
from collections.abc import Collection
from datetime import UTC, date, datetime, tzinfo
from typing import Annotated, NamedTuple

from django.utils.timezone import get_current_timezone

from memory.index.statements import read_sentences
from memory.models.documents import local_day
from memory.recall.corpus import COUNTED_MENTION, Corpus, literal, rows
from memory.recall.keywords import term_scores
from memory.recall.query import Query
from memory.recall.results import Outdated

REACH = 2  # Passages on either side.
MAX_NEIGHBOURS, MAX_WITH_FACTS = 20, 100

FOUND = "SELECT unnest(%(found)s::uuid[]) AS wanted"
NEIGHBOURS = f"""
    SELECT beside.id FROM unnest(%(centres)s::uuid[]) centre,
        LATERAL (SELECT document_id, position FROM hindsight_unit WHERE id = centre OFFSET 0) c,
        LATERAL (
            SELECT id FROM hindsight_unit WHERE document_id = c.document_id
                AND position BETWEEN c.position - {REACH} AND c.position + {REACH} LIMIT %(neighbours)s
        ) beside
"""
WITH_SAME_PASSAGE = """
    SELECT DISTINCT coalesce(same.id, wanted) AS wanted FROM ({ids}) ids LEFT JOIN LATERAL (
        SELECT id FROM hindsight_unit WHERE passage_id = (SELECT passage_id FROM hindsight_unit WHERE id = wanted)
        OFFSET 0
    ) same ON true
"""
ONLY_PASSAGE = """
    CASE WHEN u.fact_type = 'observation' AND u.proof_count = 1 THEN (
        SELECT (SELECT passage_id FROM hindsight_unit WHERE id = fact_id) FROM hindsight_observation_source
        WHERE observation_id = u.id LIMIT 1
    ) END
"""
# One row for each visible candidate. A change of model can leave one with no vector.
CANDIDATES = """
    SELECT {columns} FROM ({ids}) ids, {units} u LEFT JOIN {vectors} e ON true,
        LATERAL (SELECT * FROM hindsight_unit_terms WHERE unit_id = wanted OFFSET 0) t
"""
ENTITY_COUNT = f"""(
    SELECT count(*) FROM hindsight_mention
    WHERE unit_id = u.id AND (entity_id = ANY(%(entities)s::uuid[])) IS TRUE AND {COUNTED_MENTION}
)"""
# An observation has that of the fact that last said it.
UTC_OFFSET = """(
    SELECT utc_offset FROM hindsight_passage WHERE id = coalesce(u.passage_id, (
        SELECT f.passage_id FROM hindsight_observation_source,
            LATERAL (SELECT passage_id, mentioned_at FROM hindsight_unit WHERE id = fact_id OFFSET 0) f
        WHERE observation_id = u.id ORDER BY f.mentioned_at DESC LIMIT 1
    ))
)"""
EVER_REPLACED = """(
    SELECT true FROM hindsight_supersession WHERE old_id = u.id
    UNION ALL SELECT true FROM hindsight_possible_change WHERE old_id = u.id LIMIT 1
) IS NOT NULL"""


class Candidate(NamedTuple):
    """A field that is read from the database has its SQL beside its type."""

    id: Annotated[str, "u.id::text"]  # Text is far quicker to hash than `pk`.
    pk: Annotated[uuid.UUID, "u.id"]
    text: Annotated[str, "u.text"]
    speaker: Annotated[str, "u.speaker"]
    role: Annotated[str, "u.role"]
    bank_id: Annotated[str, "u.bank_id"]
    personal: Annotated[int, "u.personal"]
    sentences: Annotated[bytes, "CASE WHEN u.indexed THEN t.sentences END"]  # An array of `SENTENCE`.
    utc_offset: Annotated[int | None, UTC_OFFSET]
    document: Annotated[int | None, "u.document_id"]
    position: Annotated[int, "u.position"]
    proof_count: Annotated[int, "u.proof_count"]
    mentioned: Annotated[float, "date_part('epoch', u.mentioned_at)"]  # Times are seconds since 1970.
    start: Annotated[float | None, "date_part('epoch', u.occurred_start)"]
    end: Annotated[float | None, "date_part('epoch', coalesce(u.occurred_end, u.occurred_start))"]
    length: Annotated[int, "cardinality(terms)"]
    similarity: Annotated[float, "coalesce(-(e.vector <#> %(vector)s::halfvec), 0)"]
    signs: Annotated[bytes, "coalesce(e.signs, '')"]
    term_scores: Annotated[list[float], "ARRAY[{term_scores}]::float4[]"]
    entities: Annotated[int, "{entities}"]  # How many of the query's it mentions.
    causes: Annotated[
        list[str], "ARRAY(SELECT cause_id::text FROM hindsight_causal_link WHERE effect_id = u.id)"
    ]
    fingerprint: Annotated[int | None, "t.fingerprint"]
    created: Annotated[float, "date_part('epoch', u.created_at)"]
    fact_type: Annotated[str, "u.fact_type"]
    tags: Annotated[list[str], "u.tags"]
    metadata: Annotated[str, "u.metadata::text"]  # JSON.
    context: Annotated[str, "u.context"]
    document_id: Annotated[
        str | None, "(SELECT external_id FROM hindsight_document WHERE id = u.document_id)"
    ]
    passage_id: Annotated[uuid.UUID | None, "u.passage_id"]
    search_only: Annotated[bool, "u.search_only"]
    only_passage: Annotated[uuid.UUID | None, "{only_passage}"]  # Of an observation with one source.
    ever_replaced: Annotated[bool, EVER_REPLACED]
    zone: tzinfo  # Django's.
    # `with_successors` fills these in.
    successor: str | None = None
    superseded: float | None = None
    taken_back: bool = False
    outdated: tuple[Outdated, ...] = ()
    leads_to: tuple[str, ...] = ()  # Later facts of its chains.
    maybe_replaced_by: tuple[tuple[str, float], ...] = ()  # With the judge's confidence.
    # `one_for_each_passage` fills these in.
    wording: "Candidate | None" = None  # The fact that is shown in place of this passage.
    repeats_passage: bool = False  # An observation that only says again what another candidate does.

    @property
    def is_observation(self) -> bool:
        return self.fact_type == "observation"

    @property
    def said_on(self) -> date:
        return local_day(datetime.fromtimestamp(self.mentioned, UTC), self.utc_offset, self.zone)


COLUMNS = ", ".join(
    sql for kind in Candidate.__annotations__.values() for sql in getattr(kind, "__metadata__", ())
)


def describe(
    corpus: Corpus, query: Query, found: Collection[str], centres: Collection[str] = ()
) -> list[Candidate]:
    """The visible ones of `found`, and the neighbours of `centres`."""
    if not found:
        return []
    ids = f"{FOUND} UNION {NEIGHBOURS}" if centres else FOUND
    sql = CANDIDATES.format(
        columns=COLUMNS.format(
            term_scores=", ".join(term_scores(query)),
            entities=ENTITY_COUNT if query.entities else 0,
            only_passage=ONLY_PASSAGE if corpus.has_extracted else "NULL",
        ),
        ids=WITH_SAME_PASSAGE.format(ids=ids) if corpus.has_extracted else ids,
        units=corpus.among("id = wanted"),
        vectors=corpus.with_vector("wanted"),
    )
    params = {
        "vector": query.vector,
        "found": literal(found),
        "neighbours": MAX_WITH_FACTS if corpus.has_extracted else MAX_NEIGHBOURS,
        "centres": literal(centres),
        "entities": literal(query.entities),
    }
    zone = get_current_timezone()
    units = [Candidate(*row, zone) for row in rows(sql, params)]  # type: ignore[call-arg]
    if not (unread := [(unit.text, unit.speaker) for unit in units if not unit.sentences]):
        return units
    read = iter(read_sentences(unread))  # No worker has got to these yet.
    return [unit if unit.sentences else unit._replace(sentences=next(read).tobytes()) for unit in units]
