"""A mental model's `trigger`: what it draws on, and when it is refreshed."""

from typing import Any, Literal

from pydantic import Field

from consolidation.models import MentalModel
from hindsight.api.wire import Budget, Count, FactType, In, TagGroups, TagsMatch
from memory.errors import InvalidInput

CLEARABLE = ("refresh_cron", "min_refresh_interval_seconds", "fact_types", "tags_match", "tag_groups")
FIELDS = ("mode", "refresh_after_consolidation", *CLEARABLE)


class SearchTuning(In):
    """Options that only tune Hindsight's own engine. They are accepted, and named in the reply's notes."""

    reflect_search_observations_max_tokens: Count | None = None
    reflect_search_observations_include_entities: bool | None = None

    def unused(self) -> list[str]:
        return [name for name in SearchTuning.model_fields if getattr(self, name)]

    def notes(self) -> list[str]:
        names = ", ".join(self.unused())
        return [f"Accepted with no effect, since they tune Hindsight's own engine: {names}."] if names else []


class Trigger(SearchTuning):
    null_clears = CLEARABLE
    mode: Literal["full", "delta"] = "full"
    refresh_after_consolidation: bool = False
    refresh_cron: str | None = None
    min_refresh_interval_seconds: Count | None = None
    fact_types: list[FactType] | None = None
    tags_match: TagsMatch | None = None
    tag_groups: TagGroups | None = None
    exclude_mental_models: bool = Field(
        default=True, description="A refresh never reads other mental models."
    )
    exclude_mental_model_ids: list[str] = []
    budget: Budget | None = None
    include_chunks: bool = False
    keep_trace: bool = False
    recall_max_tokens: Count | None = None
    recall_chunks_max_tokens: Count | None = None

    def unused(self) -> list[str]:
        own = ("budget", "include_chunks", "keep_trace", "recall_max_tokens", "recall_chunks_max_tokens")
        return [name for name in own if getattr(self, name) not in (None, False, "mid")] + super().unused()

    def as_fields(self) -> dict[str, Any]:
        """A model has one automatic trigger, so setting either clears the other."""
        fields = {name: value for name, value in self.given().items() if name in FIELDS}
        if self.refresh_cron and self.refresh_after_consolidation:
            raise InvalidInput("Give refresh_cron or refresh_after_consolidation, not both.")
        if self.refresh_cron or self.refresh_after_consolidation:
            fields["refresh_cron"] = self.refresh_cron
            fields["refresh_after_consolidation"] = self.refresh_after_consolidation
        return fields


def trigger_of(model: MentalModel) -> dict[str, Any]:
    trigger = {name: getattr(model, name) for name in FIELDS} | {"exclude_mental_models": True}
    return trigger | {name: None for name in CLEARABLE if not trigger[name]}
