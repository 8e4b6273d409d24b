"""Checks that every entry path shares, and the one place where text is made storable."""

import json
import math
import re
import uuid
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.db import models

from memory.errors import InvalidInput

MAX_TAGS = 100
MAX_TAG_LENGTH = 256
MAX_DEPTH = 16
MAX_METADATA = 65_536
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean_text(text: str) -> str:
    """Drop NULs and replace lone surrogates, neither of which PostgreSQL can store."""
    if not UNSTORABLE.search(text):
        return text
    return text.replace("\x00", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def clean(value: Any, name: str = "value", depth: int = 0) -> Any:
    """Return `value` as JSON data that PostgreSQL can store."""
    if depth > MAX_DEPTH:
        raise InvalidInput(f"{name} is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, Mapping):
        return {clean_text(str(key)): clean(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean(item, name, depth + 1) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, uuid.UUID | Decimal):
        return str(value)
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise InvalidInput(f"{name} holds {quoted(value)}, which is not JSON data.")


def quoted(value: Any) -> str:
    """A value as it may stand in a one-line message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def parse_text(value: Any, name: str, *, limit: int | None = None, required: bool = True) -> str:
    if value is not None and not isinstance(value, str):
        raise InvalidInput(f"{name} must be text, not {type(value).__name__}.")
    text = clean_text(value or "")
    if required and not text.strip():
        raise InvalidInput(f"{name} is empty.")
    if limit is not None and len(text) > limit:
        raise InvalidInput(f"{name} has {len(text):,} characters; the limit is {limit:,}.")
    return text


def parse_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidInput(f"{name} must be one of {', '.join(choices)}; got {quoted(value)}.")
    return value


def parse_count(value: Any, name: str, *, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value < 2**31:
        raise InvalidInput(
            f"{name} must be a whole number from {least} to 2,147,483,647; got {quoted(value)}."
        )
    return value


def parse_list(value: Any, name: str) -> list[Any]:
    if value is not None and not isinstance(value, list | tuple | set | frozenset):
        raise InvalidInput(f"{name} must be a list; got {quoted(value)}.")
    return list(value or ())


def parse_tags(value: Any, name: str = "tags") -> list[str]:
    """Tags are a set, and are stored sorted."""
    tags = {parse_text(tag, f"A tag in {name}", limit=MAX_TAG_LENGTH) for tag in parse_list(value, name)}
    if len(tags) > MAX_TAGS:
        raise InvalidInput(f"{name} has {len(tags):,} tags; the limit is {MAX_TAGS}.")
    return sorted(tags)


def parse_metadata(value: Any) -> dict[str, Any]:
    if not isinstance(value := value or {}, Mapping):
        raise InvalidInput(f"metadata must be a dict; got {quoted(value)}.")
    metadata = clean(value, "metadata")
    parse_text(json.dumps(metadata, ensure_ascii=False), "metadata", limit=MAX_METADATA)
    return metadata


def parse_timestamp(value: Any, name: str = "timestamp") -> datetime | None:
    """Keep the caller's offset. A time without one is UTC, whatever the server's zone."""
    if value is None:
        return None
    moment = value
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value.strip())
        except ValueError:
            moment = None
    elif isinstance(value, date) and not isinstance(value, datetime):
        moment = datetime.combine(value, time())
    if not isinstance(moment, datetime) or not 100 <= moment.year <= 9000:
        raise InvalidInput(f"{name} {quoted(value)} is not an ISO 8601 time such as 2025-03-01T09:30:00Z.")
    if abs(moment.utcoffset() or timedelta()) >= timedelta(hours=16):  # PostgreSQL refuses it.
        raise InvalidInput(f"{name} {quoted(value)} has an offset that no time zone has.")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_as_of(value: Any) -> datetime | None:
    """A date without a time means the end of that day."""
    moment = parse_timestamp(value, "as_of")
    whole_day = len(value.strip()) <= len("2025-03-01") if isinstance(value, str) else type(value) is date
    return datetime.combine(moment, time.max, UTC) if moment and whole_day else moment


def parse_fraction(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InvalidInput(f"{name} must be a number from 0 to 1; got {quoted(value)}.")
    return value


def parse_uuid(value: Any, name: str) -> uuid.UUID:
    try:
        return uuid.UUID(str(value))
    except ValueError:
        raise InvalidInput(f"{name} {quoted(value)} is not a UUID.") from None


def assign(instance: models.Model, changes: Mapping[str, Any], allowed: Collection[str]) -> None:
    """Set fields from a caller's values, and check them as a form would."""
    for name, value in changes.items():
        parse_choice(name, "A field to set", allowed)
        field: Any = instance._meta.get_field(name)
        if value == "" and field.null:
            value = None
        if value is None and not field.null:
            value = field.get_default()
        # `full_clean` passes over a TextField's length, and reads text in an array field as JSON.
        if isinstance(field, models.TextField):
            value = parse_text(value, name, limit=field.max_length, required=not field.blank)
        elif isinstance(field, models.CharField):
            value = parse_text(value, name, required=False)
        elif isinstance(field, ArrayField):
            value = parse_list(value, name)
        setattr(instance, name, parse_tags(value) if name == "tags" else clean(value, name))
    try:
        instance.full_clean(
            exclude=[field.name for field in instance._meta.fields if field.name not in allowed],
            validate_unique=False,
            validate_constraints=False,
        )
    except ValidationError as error:
        problems = (f"{name}: {' '.join(texts)}" for name, texts in error.message_dict.items())
        raise InvalidInput(" ".join(problems).removeprefix("__all__: ")) from None
