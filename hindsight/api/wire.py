"""JSON in and out, and the shapes that the routes share."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import wraps
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from ninja import Router
from ninja.parser import Parser
from ninja.renderers import BaseRenderer
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetCoreSchemaHandler, model_validator

from hindsight.api.bounds import MAX_NESTING, check_size, too_deep
from hindsight.api.gate import OPEN
from memory.errors import InvalidInput, NotFound
from memory.inputs.values import clean_text, parse_timestamp, parse_uuid, quoted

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


def parse_json(text: str | bytes, name: str = "The body") -> Any:
    """Parse within the limits, and make every string storable."""
    check_size(text if isinstance(text, bytes) else text.encode(errors="replace"), name)

    def walk(value: Any, depth: int) -> Any:
        """In place, since a copy would double the memory."""
        if not isinstance(value, dict | list):
            return clean_text(value) if isinstance(value, str) else value
        if depth > MAX_NESTING:
            raise too_deep(name)
        if isinstance(value, dict) and any(clean_text(key) != key for key in value):
            value = {clean_text(key): item for key, item in value.items()}
        for place, item in enumerate(value) if isinstance(value, list) else value.items():
            if isinstance(item, str | dict | list):
                value[place] = walk(item, depth + 1)
        return value

    try:
        data = json.loads(text)
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        raise InvalidInput(f"{name} is not JSON: {error}.") from None
    return walk(data, 1)


class CleaningParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return parse_json(request.body)

    def parse_querydict(self, data: Any, list_fields: list[str], request: HttpRequest) -> dict[str, Any]:
        if data is request.GET and any("\0" in value for _, values in data.lists() for value in values):
            raise InvalidInput("The query string holds a NUL character.")
        return super().parse_querydict(data, list_fields, request)


class Renderer(BaseRenderer):
    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> str:
        # Django's encoder would cut times to milliseconds, and they come back as filters.
        return json.dumps(data, default=lambda o: o.isoformat() if isinstance(o, datetime) else str(o))


class BankRouter(Router):
    """With the bank in a mount prefix instead, django-ninja would look for `bank_id` in the query string."""

    def add_api_operation(self, path: str, *args: Any, **options: Any) -> None:
        super().add_api_operation("/v1/default/banks/{bank_id}" + path, *args, **options)


def known_parameters_only(view: Callable[..., T]) -> Callable[..., T]:
    """Were it ignored, the filter in `DELETE memories?tags=old` would empty the bank."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> T:
        if request.resolver_match and request.resolver_match.url_name in OPEN:  # Probes add cache busters.
            return view(request, **arguments)
        if request.method == "DELETE" and request.body.strip() not in (b"", b"{}", b"null"):
            raise InvalidInput("This route takes no body.")
        groups = [type(value).model_fields for value in arguments.values() if isinstance(value, Paging)]
        in_path = request.resolver_match.kwargs if request.resolver_match else {}
        if unknown := set(request.GET) - (set(arguments).union(*groups) - set(in_path)):
            raise InvalidInput(f"This route does not support the parameter {quoted(min(unknown))}.")
        return view(request, **arguments)

    return checked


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


def with_hindsight_tags(options: dict[str, Any]) -> dict[str, Any]:
    """A read's options. Hindsight's clients rely on `any`, and send an empty list for no filter."""
    return {"tags_match": "any", **options, "tags": options.get("tags") or None}


class Scoped(In):
    tags: list[str] = []
    tags_match: TagsMatch = "any"
    tag_groups: TagGroups = []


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
        self, rows: QuerySet[Any, Any] | Sequence[Any], key: str = "items", total: int | None = None
    ) -> dict[str, Any]:
        if total is None:
            total = rows.count() if isinstance(rows, QuerySet) else len(rows)
        page = list(rows[self.offset : self.offset + self.limit])
        return {key: page, "total": total, "limit": self.limit, "offset": self.offset}


class TaggedPaging(Paging):
    tags: list[str] = []
    tags_match: TagsMatch = "any"


class DatedPaging(TaggedPaging):
    start_date: str | None = None
    end_date: str | None = Field(default=None, description="Exclusive.")

    def within(self, field: str) -> Q:
        start = parse_timestamp(self.start_date, "start_date")
        end = parse_timestamp(self.end_date, "end_date")
        if start and end and start > end:
            raise InvalidInput("start_date is after end_date.")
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


def find(rows: QuerySet[Any, T], kind: str, pk: str) -> T:
    """Ids are opaque to clients, so one that is not a UUID is simply not found."""
    try:
        row = rows.filter(pk=parse_uuid(pk, kind)).first()
    except InvalidInput:
        row = None
    if row is None:
        raise NotFound(f"There is no {kind} {quoted(pk)}.")
    return row
