"""Reflect."""

from contextlib import nullcontext
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from pydantic import Field, field_validator

from consolidation import api
from hindsight.api.gate import key_of
from hindsight.api.recall import Fact
from hindsight.api.routing import Router
from hindsight.api.triggers import SearchTuning
from hindsight.api.turns import turn_to_search
from hindsight.api.wire import Asking, Budget, FactType, In, Out, TokenUsage
from memory.api import configure_bank
from memory.conf import conf
from memory.errors import NotFound
from memory.inputs.stand_ins import facts_stand_in

router = Router(tags=["Retain, recall, reflect"])


class ToolCallOptions(In):
    output: bool = True


class ReflectIncludeOptions(In):
    facts: dict[str, Any] | None = Field(default=None, description="`{}` adds `based_on`.")
    tool_calls: ToolCallOptions | None = None


class ReflectRequest(Asking, SearchTuning):
    budget: Budget = "low"
    context: str | None = Field(default=None, description="Why you ask.")
    include: ReflectIncludeOptions = ReflectIncludeOptions()
    response_schema: dict[str, Any] | None = None
    fact_types: list[FactType] = []
    apply_all_directives: bool = False
    exclude_mental_models: bool = False
    exclude_mental_model_ids: list[str] = []

    @field_validator("response_schema")
    @classmethod
    def of_an_object(cls, schema: dict[str, Any]) -> dict[str, Any]:
        if schema.get("type", "object") != "object":
            raise ValueError(
                "response_schema must describe an object, which is all that the reply can carry."
            )
        return {"type": "object", **schema}


class UsedModel(Out):
    id: str = Field(validation_alias="slug")
    text: str = Field(validation_alias="content")
    context: str = Field(validation_alias="name")


class UsedDirective(Out):
    id: UUID
    name: str
    content: str


class BasedOn(Out):
    memories: list[Fact]
    mental_models: list[UsedModel]
    directives: list[UsedDirective]


class ReflectResponse(Out):
    text: str
    extractive: bool = Field(description="Quoted from memories, with no LLM.")
    based_on: BasedOn | None
    structured_output: dict[str, Any] | None
    structured_output_error: str | None
    notes: list[str]
    usage: TokenUsage
    trace: dict[str, Any] | None


@router.post("reflect", response=ReflectResponse)
def reflect(request: HttpRequest, bank_id: str, body: ReflectRequest) -> Any:
    """Answer a question from what the bank holds. A key that may write creates the bank if need be."""
    answer, traced = ask(request, bank_id, body), body.include.tool_calls
    return {
        **vars(answer),
        "based_on": None if body.include.facts is None else answer.based_on,
        "structured_output_error": answer.structured_output_error or None,
        "notes": body.notes(),
        "usage": TokenUsage.of(answer.usage),
        "trace": {"tool_calls": tool_calls(answer, traced.output)} if traced else None,
    }


def ask(request: HttpRequest, bank_id: str, body: ReflectRequest) -> api.Answer:
    options = body.options("include", "fact_types", *SearchTuning.model_fields)
    options["types"] = [] if facts_stand_in(body.fact_types) else body.fact_types
    try:
        # With an LLM it mostly waits, and would keep the bank's recalls waiting too.
        with nullcontext() if conf.uses_llm else turn_to_search(bank_id, body.query):
            return api.reflect(bank_id, **options)
    except NotFound:  # Raised once the question has passed its checks, so a bad one creates nothing.
        if key_of(request).read_only:
            raise
    configure_bank(bank_id)
    return api.reflect(bank_id, **options)


def tool_calls(answer: api.Answer, with_output: bool) -> list[dict[str, Any]]:
    return [
        {
            "tool": step.tool,
            "input": {"query": step.query},
            "output": {"found": step.found} if with_output else None,
            "duration_ms": step.milliseconds,
            "iteration": number,
        }
        for number, step in enumerate(answer.steps)
    ]
