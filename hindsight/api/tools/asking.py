"""The MCP tools that an agent uses all the time: retain, recall and reflect."""

from typing import Annotated, Any

from django.http import HttpRequest as Request
from pydantic import Field

from hindsight.api import monitoring
from hindsight.api.config import default_scopes
from hindsight.api.reflect import ask
from hindsight.api.tools.registry import Tags, given, tool
from hindsight.api.turns import turn_to_search
from hindsight.api.wire import Budget, FactType, TagGroups, TagsMatch, with_hindsight_tags
from memory import api
from memory.inputs.stand_ins import with_stand_ins

Query = Annotated[str, Field(description="A question or topic in plain words.")]
Match = Annotated[
    TagsMatch, Field(description="`any` and `all` include untagged memories; the others do not.")
]
AsOf = Annotated[str | None, Field(description="A past time in ISO 8601: answer as things stood then.")]


def brief(memory: api.Recalled) -> dict[str, Any]:
    """Without empty fields and scores, which would only fill the agent's context."""
    names = ("id", "text", "fact_type", "context", "tags", "metadata", "document_id", "superseded_by")
    times = ("mentioned_at", "occurred_start", "occurred_end", "superseded_at")
    return {name: value for name in (*names, *times) if (value := getattr(memory, name))}


@tool("writes", also_named="sync_retain")
def retain(
    request: Request,
    bank_id: str,
    content: Annotated[
        str | list[dict[str, Any]],
        Field(description="What to remember, in sentences that stand alone; or {role, content} messages."),
    ],
    context: Annotated[str | None, Field(description="Where it comes from, in a few words.")] = None,
    timestamp: Annotated[
        str | None, Field(description="When it was said, in ISO 8601. Default: now.")
    ] = None,
    tags: Tags = None,
    metadata: dict[str, Any] | None = None,
    document_id: Annotated[str | None, Field(description="An id in use replaces that document.")] = None,
    update_mode: Annotated[str | None, Field(description="`append` adds to the document instead.")] = None,
    key: Annotated[str | None, Field(description="It replaces the last value of this key and tags.")] = None,
    strategy: Annotated[str | None, Field(description="One of the bank's retain strategies.")] = None,
) -> Any:
    """Store something in long-term memory. It can be recalled as soon as this returns."""
    done = api.retain(bank_id, **given(locals()), observation_scopes=default_scopes(bank_id))
    return {"document_id": done.document_ids[0], "facts_added": done.facts_added}


@tool()
def recall(
    request: Request,
    bank_id: str,
    query: Query,
    tags: Tags = None,
    tags_match: Match = "any",
    tag_groups: TagGroups | None = None,
    types: list[FactType] | None = None,
    prefer_observations: bool = False,
    max_tokens: int = 4096,
    budget: Budget = "mid",
    query_timestamp: Annotated[
        str | None, Field(description="The time that `yesterday` counts from.")
    ] = None,
    as_of: AsOf = None,
) -> Any:
    """Search long-term memory by meaning, keywords, names and time. The best matches come first."""
    options = with_stand_ins(with_hindsight_tags(given(locals())))
    with monitoring.RECALL_SECONDS.time(), turn_to_search(bank_id, query):
        return {"results": [brief(memory) for memory in api.recall(bank_id, **options).results]}


@tool()
def reflect(
    request: Request,
    bank_id: str,
    query: Query,
    tags: Tags = None,
    tags_match: Match = "any",
    tag_groups: TagGroups | None = None,
    types: list[FactType] | None = None,
    max_tokens: int = 4096,
    budget: Budget = "low",
    context: Annotated[str | None, Field(description="Why you ask.")] = None,
    as_of: AsOf = None,
) -> Any:
    """Get one answer drawn from many memories, with its sources. Slower than recall."""
    answer = ask(request, bank_id, **given(locals()))
    sources = [brief(memory) for memory in answer.based_on.memories]
    return {"text": answer.text, "extractive": answer.extractive, "based_on": sources}
