"""Answers in the form of a caller's JSON Schema."""

import json
from typing import Any

from memory.errors import BadReply, InvalidInput
from memory.inputs.values import quoted
from memory.providers.llm.calls import LLM

MAX_SCHEMA_LENGTH = 20_000
INSTRUCTIONS = "Restate the answer as JSON that fits the schema, using only the answer and the memories."


def validator_for(schema: Any) -> Any:
    import jsonschema  # Slow to import, and few calls need it.
    from referencing import Registry

    try:
        if not isinstance(schema, dict) or len(json.dumps(schema, allow_nan=False)) > MAX_SCHEMA_LENGTH:
            raise ValueError
        kind = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise InvalidInput(f"response_schema is not a JSON Schema: see {quoted(error.json_path)}.") from None
    except (TypeError, ValueError, AttributeError, RecursionError):
        limit = f"{MAX_SCHEMA_LENGTH:,} characters"
        raise InvalidInput(f"response_schema must be a JSON Schema object of at most {limit}.") from None
    # By default a `$ref` to a URL is fetched, from inside the host's network.
    return kind(schema, registry=Registry())


def restate(llm: LLM, validator: Any, voice: str, data: dict[str, Any], answer_tokens: int) -> Any:
    from referencing.exceptions import Unresolvable

    schema = validator.schema

    def read(value: Any) -> Any:
        if schema and value == schema:
            raise BadReply("The model's reply is the schema itself, not data that fits it.")
        try:
            error = next(validator.iter_errors(value), None)
        except (Unresolvable, RecursionError):
            raise InvalidInput("response_schema has a $ref that is circular or points outside it.") from None
        if error:
            rule = "/".join(map(str, error.absolute_schema_path))
            raise BadReply(f"The model's reply breaks response_schema at {quoted(rule)}.")
        return value

    form = f"data that fits the JSON Schema {json.dumps(schema)}"
    return llm.ask_json(
        f"{INSTRUCTIONS}\n{voice}", data, read, schema=schema, form=form, answer_tokens=answer_tokens
    )
