"""One tolerant reader for every reply. Errors are stored, so none of them quotes the reply."""

import json
import re
from typing import Any, Self, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from memory.errors import BadReply, InvalidInput
from memory.inputs.values import clean
from memory.providers.llm.contract import NotJSON, TooLong

THOUGHT_START = re.compile(r"\s*<(think|thinking|thought|reasoning)>")
THOUGHT_END = re.compile(r"</(?:think|thinking|thought|reasoning)>")
LANDMARK = re.compile(rf'{THOUGHT_END.pattern}|\{{\s*["}}]|\[\s*\{{')
FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
DECODER = json.JSONDecoder(strict=False)


def without_thoughts(text: str) -> str:
    """Drop reasoning that opens the reply. The same tags further in are part of the answer."""
    if opened := THOUGHT_START.match(text):
        _, closed, text = text.partition(f"</{opened[1]}>")
        if not closed:
            raise TooLong("The model's reply ended while it was still reasoning.")
    return text.strip()


def read_json(text: str) -> Any:
    """The one JSON value in a reply, which may sit in a code fence or between lines of prose."""
    try:
        return clean(find_json(without_thoughts(text)))
    except InvalidInput:
        raise BadReply(
            "The model's reply is nested too deeply, or holds a number that is not finite."
        ) from None


def find_json(text: str) -> Any:
    try:
        return DECODER.decode(fenced[1] if (fenced := FENCED.fullmatch(text)) else text)
    except (ValueError, RecursionError):
        pass
    values: list[Any] = []
    position = 0
    while mark := LANDMARK.search(text, position):
        if mark[0].startswith("<"):  # Some chat templates open the reasoning themselves.
            values, position = [], mark.end()
            continue
        try:
            value, position = DECODER.raw_decode(text, mark.start())
            values.append(value)
        except (ValueError, RecursionError) as error:
            # A whole value inside a broken one is never taken: it would pass for all that the model found.
            if end := THOUGHT_END.search(text, getattr(error, "pos", mark.end())):
                position = end.start()
            elif ends_early(error):
                raise TooLong("The model's reply ends in the middle of its JSON.") from None
            else:
                raise BadReply("The model's reply is not valid JSON.") from None
    if not values:
        raise NotJSON("The model's reply holds no JSON.")
    if any(value != values[0] for value in values):
        raise BadReply("The model's reply holds more than one JSON value.")
    return values[0]


def ends_early(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.pos >= len(error.doc) or error.msg.startswith("Unterminated")
    )


class Shape(BaseModel):
    """A reply's expected form. Null means absent, one value is a list of one, a bare list is the first field."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def loosen(cls, data: Any) -> Any:
        if isinstance(data, list | str):
            data = {next(iter(cls.model_fields)): data}
        if not isinstance(data, dict):
            return data
        data = {name: value for name, value in data.items() if value is not None}
        for name, field in cls.model_fields.items():
            if get_origin(field.annotation) is list and not isinstance(data.get(name, []), list):
                data[name] = [data[name]]
        return data

    @classmethod
    def read(cls, data: Any) -> Self:
        # Without this, an echoed schema or a stray object would read as "nothing found".
        if isinstance(data, dict) and not any(data.get(name) is not None for name in cls.model_fields):
            raise BadReply(f"The model's reply has none of the keys {', '.join(cls.model_fields)}.")
        if not isinstance(data, dict | list):
            raise BadReply("The model's reply is not a JSON object.")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise BadReply(f"The model's reply is wrong at {place}: {first['msg']}.") from None

    @classmethod
    def wire_schema(cls) -> dict[str, Any]:
        """Types and keys only: services differ in which other keywords they refuse. `read` checks the rest."""
        full = cls.model_json_schema()

        def plain(node: dict[str, Any]) -> dict[str, Any]:
            if "$ref" in node:
                return plain(full["$defs"][node["$ref"].rpartition("/")[2]])
            kept: dict[str, Any] = {key: node[key] for key in ("type", "enum") if key in node}
            if "items" in node:
                kept["items"] = plain(node["items"])
            if "properties" in node:
                kept["properties"] = {name: plain(child) for name, child in node["properties"].items()}
                kept |= {"required": list(node["properties"]), "additionalProperties": False}
            return kept

        return plain(full)
