"""The units that one recall may see, as SQL, and how many they are."""

import json
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any, Self

import psycopg
from django.db.backends.utils import CursorDebugWrapper, CursorWrapper
from django.db.models import Model, QuerySet

from memory.banks.locking import no_such_bank
from memory.database import connection, current
from memory.index.indexing import SKETCHED_MODELS
from memory.inputs.scope import Scope
from memory.models import EmbeddingSpace, MemoryUnit, ScopeRevision
from memory.providers.spaces import active_among

COUNTED_TAG_SETS = 3000
BANKS_AND_SPACES = """
    SELECT id, coalesce(indexed_units, 0), coalesce(indexed_terms, 0), log_reads,
        EXISTS (SELECT FROM hindsight_unit u WHERE u.bank_id = hindsight_bank.id AND search_only OFFSET 0),
        EXISTS (SELECT FROM hindsight_unit u WHERE u.bank_id = hindsight_bank.id AND sketch IS NULL OFFSET 0),
        (SELECT json_agg(space) FROM hindsight_embedding_space space)
    FROM hindsight_bank LEFT JOIN hindsight_bank_counter ON bank_id = id WHERE id = ANY(%(banks)s)
"""
TAG_SETS = f"""
    SELECT coalesce(sum(units), 0)::bigint, coalesce(array_agg(hash_array_extended(tags, 0)), ARRAY[]::bigint[])
    FROM (SELECT * FROM hindsight_scope_revision WHERE {{wanted}} AND units > 0 LIMIT {COUNTED_TAG_SETS}) s
"""
LOOK_UP = """
    SELECT term, units, NULL, NULL FROM unnest(%(terms)s::bigint[]) wanted,
        LATERAL (SELECT * FROM hindsight_term_count WHERE bank_id = ANY(%(banks)s) AND term = wanted OFFSET 0) t
    UNION ALL
    SELECT NULL, NULL, id::text, (aliases || jsonb_build_object(key, name))::text FROM (
        SELECT e.* FROM unnest(%(names)s::text[]) wanted,
            LATERAL (SELECT * FROM hindsight_entity WHERE bank_id = ANY(%(banks)s) AND key = wanted OFFSET 0) e
        WHERE aliases <> '{}' OR (SELECT true FROM hindsight_mention WHERE entity_id = e.id AND NOT opening LIMIT 1)
        UNION ALL
        SELECT * FROM hindsight_entity
        WHERE bank_id = ANY(%(banks)s) AND aliases <> '{}' AND aliases ?| %(names)s::text[]
    ) named
"""
# The weights were fitted without the names that open a sentence. A merge is a person's word that it is a name.
COUNTED_MENTION = "(NOT opening OR (SELECT aliases <> '{}' FROM hindsight_entity WHERE id = entity_id))"


def rows(sql: str, params: dict[str, Any] | None = None) -> list[tuple[Any, ...]]:
    """In binary, which is quicker for ids, floats and bytes. Django's usual cursor can only read text."""
    database = current()
    database.close_if_health_check_failed()
    database.ensure_connection()
    with database.wrap_database_errors:
        binary = psycopg.Cursor(database.connection)
    binary.format = psycopg.pq.Format.BINARY
    with (CursorDebugWrapper if database.queries_logged else CursorWrapper)(binary, database) as cursor:
        cursor.execute(sql, params or {})
        return cursor.fetchall()


def literal(values: Iterable[object]) -> str:
    """An array of ids or numbers. The driver takes several times as long to write one from a list."""
    return f"{{{','.join(map(str, values))}}}"


def where(queryset: QuerySet[Any]) -> str:
    """The conditions of a one-table queryset, quoted by the driver, to stand in a statement with parameters."""
    sql, params = queryset.query.get_compiler(connection=current()).compile(queryset.query.where)
    return connection.ops.compose_sql(sql, params).replace("%", "%%")  # type: ignore[attr-defined]


@lru_cache(maxsize=1000)
def _visible(bank_id: str, scope: str) -> str:
    """`scope` is JSON, so that it can be a key. Compiling the condition would take 3% of each recall."""
    return where(MemoryUnit.objects.visible(bank_id, Scope(**json.loads(scope))))


@lru_cache(maxsize=1000)
def _tag_sets(bank_id: str, scope: str) -> str:
    wanted = ScopeRevision.objects.filter(Scope(**json.loads(scope)).units(), bank_id=bank_id)
    return TAG_SETS.format(wanted=where(wanted))


def _space(switched_at: str | None, **fields: Any) -> EmbeddingSpace:
    return EmbeddingSpace(switched_at=datetime.fromisoformat(switched_at) if switched_at else None, **fields)


def _in_any(scopes: Mapping[str, Scope]) -> str:
    conditions = (_visible(bank_id, json.dumps(vars(scope))) for bank_id, scope in scopes.items())
    return f"({' OR '.join(conditions)})"


class Corpus:
    """`scopes` are by bank id. A bank that does not exist is passed over, unless none does."""

    def __init__(
        self,
        scopes: Mapping[str, Scope],
        as_of: datetime | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        found = rows(BANKS_AND_SPACES, {"banks": list(scopes)})
        if not found:
            raise no_such_bank(next(iter(scopes), ""))
        ids, units, terms, logged, extracted, unsketched, spaces = zip(*found, strict=True)
        self.scopes = {bank_id: scopes[bank_id] for bank_id in scopes if bank_id in ids}
        self.units_by_bank = dict(zip(ids, units, strict=True))
        self.bank_units, self.bank_terms = sum(units), sum(terms)
        self.logged_banks = list(compress(ids, logged))
        self.has_extracted = any(extracted)  # An LLM's facts stand beside their passages.
        self.lacks_sketches = any(unsketched)  # A unit has none until a worker has indexed it.
        self.space = active_among([_space(**fields) for fields in spaces[0] or ()])
        self.uses_sketches = self.space.model in SKETCHED_MODELS
        self.as_of = as_of
        self.conditions = ""  # Besides those of the scopes.
        if metadata:
            self.conditions += f" AND {where(MemoryUnit.objects.filter(metadata__contains=metadata))}"
        if as_of:
            self.conditions += f" AND {where(MemoryUnit.objects.filter(mentioned_at__lte=as_of))}"

    def narrowed(self, condition: str) -> Self:
        narrow = copy(self)
        narrow.conditions += f" AND {condition}"
        return narrow

    @property
    def visible(self) -> str:
        """Every unit that recall returns is read through this condition."""
        return _in_any(self.scopes) + self.conditions

    @property
    def units(self) -> str:
        """What follows FROM to scan the visible units. Known tag sets go by their keys, which an index holds."""
        conditions = " OR ".join(condition for _, condition in self._extents)
        return f"hindsight_unit WHERE ({conditions}){self.conditions}"

    def among(self, condition: str, visible: str = "") -> str:
        """A FROM item: the visible units that meet `condition`, found by the index that suits it.

        The fence matters. Until a new bank is analysed, the planner thinks that it has one row, and would
        scan the whole bank for each id.
        """
        units = f"(SELECT * FROM hindsight_unit WHERE {condition} OFFSET 0) hindsight_unit"
        return f"LATERAL (SELECT * FROM {units} WHERE {visible or self.visible})"

    def tagged(self) -> str:
        """The condition of the scope's tags alone. An observation may be shared more widely than its sources."""
        return _in_any({bank_id: replace(scope, types=[]) for bank_id, scope in self.scopes.items()})

    def with_vector(self, unit_id: str) -> str:
        return (
            "LATERAL (SELECT vector, signs FROM hindsight_embedding"
            f" WHERE unit_id = {unit_id} AND space_id = {self.space.pk:d} OFFSET 0)"
        )

    @cached_property
    def size(self) -> int:
        return sum(size for size, _ in self._extents)

    @cached_property
    def _extents(self) -> list[tuple[int, str]]:
        return [self._extent(bank_id, scope) for bank_id, scope in self.scopes.items()]

    def _extent(self, bank_id: str, scope: Scope) -> tuple[int, str]:
        """How many units the scope holds, or if that would be slow to count, the bank; and its condition."""
        bank_units = self.units_by_bank[bank_id]
        if scope != Scope() and bank_units > COUNTED_TAG_SETS:
            [(units, keys)] = rows(_tag_sets(bank_id, json.dumps(vars(scope))))
            if len(keys) < COUNTED_TAG_SETS:
                untagged = _in_any({bank_id: Scope(types=scope.types)})
                return units, f"{untagged} AND tag_set_key = ANY('{literal(set(keys))}'::bigint[])"
        return bank_units, _in_any({bank_id: scope})

    @cached_property
    def units_of_all_banks(self) -> int:
        return int(rows("SELECT coalesce(sum(indexed_units), 0) FROM hindsight_bank_counter")[0][0])

    def has_rows(self, model: type[Model]) -> bool:
        """Whether its banks have any. Building a query with the ORM takes several times as long as this."""
        sql = f"SELECT 1 FROM {model._meta.db_table} WHERE bank_id = ANY(%(banks)s) LIMIT 1"
        return bool(rows(sql, {"banks": list(self.scopes)}))

    def sees_most(self) -> bool:
        """Whether it is sure to hold most of the bank."""
        untagged = _in_any({bank_id: Scope(types=scope.types) for bank_id, scope in self.scopes.items()})
        return self.visible == untagged and 2 * self.size > self.bank_units

    def look_up(
        self, terms: Iterable[int], names: list[str]
    ) -> tuple[dict[int, int], dict[str, dict[str, str]]]:
        """How many units hold each term, and for each entity that has one of these keys, all its names by key."""
        found = rows(LOOK_UP, {"banks": list(self.scopes), "terms": literal(terms), "names": names})
        counts = {term: units for term, units, _, _ in found if units}
        return counts, {pk: json.loads(own) for _, _, pk, own in found if pk}
