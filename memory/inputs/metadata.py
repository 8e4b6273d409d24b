"""The JSON dict that an item carries, and by which recall can filter."""

import json
from collections.abc import Mapping
from typing import Any

from memory.errors import InvalidInput
from memory.inputs.values import clean, parse_text, quoted

MAX_METADATA = 65_536


def parse_metadata(value: Any) -> dict[str, Any]:
    if not isinstance(value := value or {}, Mapping):
        raise InvalidInput(f"metadata must be a dict; got {quoted(value)}.")
    metadata = clean(value, "metadata")
    parse_text(json.dumps(metadata, ensure_ascii=False), "metadata", limit=MAX_METADATA)
    return metadata
