"""The units that lie closest to others: an owner's facts for a judge, and a scope's observations for a planner."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np
from django.db.models import Exists, OuterRef, Q

from memory.database import connection
from memory.inputs.scope import Scope
from memory.models import Bank, MemoryUnit
from memory.recall.corpus import Corpus, literal, rows, where
from memory.recall.vectors import nearest
from memory.text.roles import ASSISTANT

# A scope is read whole if it has this many units, or so many for each vector. A larger one is searched.
MAX_READ, READ_PER_VECTOR = 3_000, 200
MAX_HELD = 20_000  # About 30 MB with the default model.
# So many are fetched from the index for each one wanted, because copies count once.
SPARE = 4
# What a lasting fact, constraint or instruction adds to its cosine, since those are the ones that change.
LASTING_BONUS = 0.15
OWN_UNIT = MemoryUnit.objects.filter(passage=OuterRef("passage"), search_only=True, invalidated_at=None)
AS_SAID = Q(search_only=True) | ~Q(Exists(OWN_UNIT))
# Each tag is either one of the owner's or a label.
SAME_OWNER = """
    NOT EXISTS (SELECT FROM unnest(tags) tag WHERE (tag = ANY(%s)) = (tag = ANY(label_tags) OR tag ^@ ANY(%s)))
"""
# Leaves out what had been replaced before any of the given facts was said.
VECTORS = """
    SELECT halfvec_send(vector), u.id, date_part('epoch', u.created_at), u.judged, u.personal >= %(lasting)s
    FROM {units} u, {vectors} e
    WHERE (u.judged OR u.created_at <= %(stored)s) AND NOT EXISTS (
        SELECT FROM hindsight_supersession s, LATERAL (SELECT * FROM hindsight_unit WHERE id = new_id OFFSET 0) n
        WHERE s.old_id = u.id AND s.undone_at IS NULL AND s.start IS NULL AND n.mentioned_at < %(said)s
            AND (s.confidence IS NOT NULL OR s.decided_by <> 'model') OFFSET 0
    )
    ORDER BY u.mentioned_at DESC, u.created_at DESC
"""


def closest_facts(
    bank: Bank, wanted: Sequence[tuple[MemoryUnit, np.ndarray]], limit: int, as_said: bool = False
) -> list[list[MemoryUnit]]:
    """For each vector and the fact that it comes from, among those stored before that fact or already judged.

    Of copies only the latest is there, and an assistant's turns are not. With `as_said`, a passage's own unit
    stands in for the facts that an LLM drew from it.
    """
    facts, vectors = zip(*wanted, strict=True)
    corpus = owned_with(bank, facts[0], as_said)
    params = {
        "lasting": MemoryUnit.Personal.FACT.value,
        "stored": max(fact.created_at for fact in facts),
        "said": min(fact.mentioned_at for fact in facts),
    }
    units = f"(SELECT * FROM hindsight_unit WHERE {corpus.visible})"
    if corpus.size > min(MAX_HELD, max(MAX_READ, READ_PER_VECTOR * len(wanted))):
        near = {pk for vector in vectors for pk in nearest(corpus, vector, SPARE * limit)}
        units, params = (
            f"unnest(%(near)s::uuid[]) near, {corpus.among('id = near')}",
            params | {"near": literal(near)},
        )
    found = rows(VECTORS.format(units=units, vectors=corpus.with_vector("u.id")), params)
    stored, judged = np.array([row[2] for row in found]), np.array([row[3] for row in found], bool)
    bonus = LASTING_BONUS * np.array([row[4] for row in found])
    ids, lists = np.array([row[1].hex for row in found], str), []
    for fact, cosines in zip(facts, np.einsum("wd,nd->wn", vectors, vectors_of(corpus, found)), strict=True):
        places = np.flatnonzero((judged | (stored <= fact.created_at.timestamp())) & (ids != fact.pk.hex))
        _, latest = np.unique((cosines + bonus)[places], return_index=True)  # Copies have the same cosine.
        lists.append([found[place][1] for place in places[latest[-limit:]]])
    by_id = MemoryUnit.objects.select_related("passage").in_bulk({pk for near in lists for pk in near})
    return [[by_id[pk] for pk in near if pk in by_id] for near in lists]


def owned_with(bank: Bank, fact: MemoryUnit, as_said: bool) -> Corpus:
    """The facts that have the same owner."""
    owner, has_labels = (
        sorted(fact.owner_tags(bank)),
        bank.label_prefixes or bank.entity_labels or fact.label_tags,
    )
    corpus = Corpus(
        {bank.pk: Scope(owner, "all_strict" if has_labels else "exact", types=["world", "experience"])}
    )
    wording = AS_SAID if as_said else Q(search_only=False)
    corpus = corpus.narrowed(where(MemoryUnit.objects.filter(wording).exclude(role=ASSISTANT)))
    if not has_labels:
        return corpus
    condition = connection.ops.compose_sql(SAME_OWNER, [owner, bank.label_prefixes])  # type: ignore[attr-defined]
    return corpus.narrowed(condition.replace("%", "%%"))


def related(bank_id: str, scope: Scope, units: Sequence[MemoryUnit], limit: int) -> list[MemoryUnit]:
    """Each of `units` gets its best match in the scope before any gets its second."""
    corpus = Corpus({bank_id: scope})
    sql = f"SELECT halfvec_send(vector) FROM unnest(%(ids)s::uuid[]) id, {corpus.with_vector('id')} e"
    vectors = vectors_of(corpus, rows(sql, {"ids": [unit.pk for unit in units]}))
    by_rank = zip_longest(*(nearest(corpus, vector, limit) for vector in vectors))
    best = list(dict.fromkeys(filter(None, chain(*by_rank))))[:limit]
    found = MemoryUnit.objects.visible(bank_id, scope).in_bulk(best)
    return [found[pk] for pk in best if pk in found]


def vectors_of(corpus: Corpus, found: list[tuple[bytes, ...]]) -> np.ndarray:
    """From halfvec's wire form: a header as wide as two numbers, then big-endian halves."""
    halves = np.frombuffer(b"".join(row[0] for row in found), ">f2").reshape(-1, corpus.space.dimensions + 2)
    return halves[:, 2:].astype(np.float32)
