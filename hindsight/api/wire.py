"""The shapes that the routes share."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Manager, Q, QuerySet
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetCoreSchemaHandler, model_validator

from hindsight.api.parsing import parse_json
from memory.errors import InvalidInput, NotFound
from memory.inputs.scope import Scope
from memory.inputs.values import parse_timestamp, quoted

MAX_OPTIONS = 200
MAX_PAGE = 10_000

T = TypeVar("T")
Budget = Literal["low", "mid", "high"]
FactType = Literal["world", "experience", "observation"]
TagsMatch = Literal["any", "all", "any_strict", "all_strict", "exact"]
ObservationScopes = Literal["combined", "shared", "per_tag", "all_combinations"] | list[list[str]]
Count = Annotated[int, Field(ge=0, lt=2**31)]
# The protocol has only text values, but the Python API stores any JSON.
Metadata = Annotated[
    dict[str, str],
    BeforeValidator(lambda data: {k: v if isinstance(v, str) else json.dumps(v) for k, v in data.items()}),
]


def failing_fast(schema: Any) -> Any:
    """Make every list and dict of a pydantic schema stop at its first bad entry. An error takes about 1 KB."""
    if isinstance(schema, dict) and schema.get("type") in ("list", "dict"):
        schema["fail_fast"] = True
    if isinstance(schema, dict | list | tuple):
        parts = (
            [part for key, part in schema.items() if key != "default"] if isinstance(schema, dict) else schema
        )
        for part in parts:
            failing_fast(part)
    return schema


class In(BaseModel):
    # An option that we lack is refused, unless it is null: clients send null for whatever is not set.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    null_clears: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def drop_nulls(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = [name for name, value in data.items() if value is not None or name in cls.null_clears]
        if len(given) > MAX_OPTIONS:  # Each unknown one would cost an error of its own.
            raise InvalidInput(f"An object has {len(given):,} options, more than this server supports.")
        return {name: data[name] for name in given}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return failing_fast(handler(source))

    def given(self, *but: str) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude=set(but))


class Out(BaseModel):
    model_config = ConfigDict(from_attributes=True, populate_by_name=True)


def plain_group(node: Any) -> Any:
    """Clients add `resolve: exact` to every leaf, and null for a default."""
    if isinstance(node, list):
        return [plain_group(child) for child in node]
    if not isinstance(node, dict):
        return node
    if node.get("resolve") not in (None, "exact"):
        raise InvalidInput("This server matches tags exactly; it does not support `resolve: fuzzy`.")
    return {key: plain_group(value) for key, value in node.items() if key != "resolve" and value is not None}


TagGroups = Annotated[list[dict[str, Any]], BeforeValidator(plain_group)]


class Asking(In):
    """What recall and reflect share."""

    query: str = Field(description="A question or topic in plain words.")
    tags: list[str] = []
    tags_match: TagsMatch = Field(
        default="any", description="`any` and `all` include untagged memories; the others do not."
    )
    tag_groups: TagGroups = []
    max_tokens: Count = 4096
    as_of: str | None = Field(
        default=None, description="A past time in ISO 8601: answer as things stood then."
    )

    def options(self, *but: str) -> dict[str, Any]:
        """Hindsight's clients rely on `any`, and send an empty list for no filter."""
        return self.given(*but) | {"tags": self.tags or None, "tags_match": self.tags_match}


class Tagged(BaseModel):
    """A filter in a query string."""

    tags: list[str] = []
    tags_match: TagsMatch = "any"
    tag_groups: str = Field(default="", description="JSON.")

    def scope(self, fact_type: str | None = None) -> Scope:
        groups = plain_group(parse_json(self.tag_groups or "[]", "tag_groups"))
        return Scope.parse(self.tags or None, self.tags_match, groups, [fact_type] if fact_type else [])


class Paged(Out):
    total: int
    limit: int
    offset: int


class Page(Paged, Generic[T]):
    items: list[T]


class Paging(BaseModel):
    limit: int = Field(default=100, ge=0, le=MAX_PAGE)
    offset: Count = 0

    def of(
        self,
        rows: QuerySet[Any, Any] | Sequence[Any],
        shown: Callable[[Any], Any] = lambda row: row,
        key: str = "items",
        total: int | None = None,
    ) -> dict[str, Any]:
        if total is None:
            total = rows.count() if isinstance(rows, QuerySet) else len(rows)
        page = [shown(row) for row in rows[self.offset : self.offset + self.limit]]
        return {key: page, "total": total, "limit": self.limit, "offset": self.offset}


class TaggedPaging(Tagged, Paging):
    pass


class DatedPaging(Paging):
    start_date: str | None = None
    end_date: str | None = Field(default=None, description="Exclusive.")

    def dates(self) -> tuple[datetime | None, datetime | None]:
        start = parse_timestamp(self.start_date, "start_date")
        end = parse_timestamp(self.end_date, "end_date")
        if start and end and start > end:
            raise InvalidInput("start_date is after end_date.")
        return start, end

    def within(self, field: str) -> Q:
        start, end = self.dates()
        bounds = {f"{field}__isnull": False, f"{field}__gte": start, f"{field}__lt": end}
        return Q(**{lookup: value for lookup, value in bounds.items() if value is not None})


class Done(Out):
    success: bool = True
    message: str | None = None
    deleted_count: int | None = None


class TokenUsage(Out):
    input_tokens: int
    output_tokens: int
    total_tokens: int

    @classmethod
    def of(cls, usage: Any) -> "TokenUsage":
        sent, received = usage.input_tokens, usage.output_tokens
        return cls(input_tokens=sent, output_tokens=received, total_tokens=sent + received)


def attributes(row: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def find(rows: QuerySet[Any, T] | Manager[Any], kind: str, key: str, field: str = "pk") -> T:
    """Ids are opaque to clients, so one that is not a UUID is simply not found."""
    with suppress(ValidationError):
        if row := rows.filter(**{field: key}).first():
            return row
    raise NotFound(f"There is no {kind} {quoted(key)}.")
