"""What the model has been shown for one question. It supplies search words; the scope is never its to choose."""

import time
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from consolidation.models import MentalModel
from consolidation.reflect.answers import Question, Step
from memory.api import Recalled
from memory.inputs.values import clean_text
from memory.models import MemoryUnit
from memory.models.units import UNCONSOLIDATED
from memory.text.words import count_tokens, keywords

FIRST_TOKENS = {"low": 2000, "mid": 4000, "high": 8000}  # Further searches may add as much again.
ENTRY_TOKENS = 25  # What the label and the dates of a memory take.
SHOWN_LENGTH, CONTEXT_LENGTH = 2000, 200
MODELS_PER_SEARCH = 2
TYPES = {"search_observations": ["observation"], "search_facts": ["world", "experience"]}
DESCRIPTIONS = {
    "search_mental_models": "Find stored answers to standing questions.",
    "search_observations": "Find beliefs that were drawn from many facts.",
    "search_facts": "Find the original facts, for detail or to check what is stale.",
}


class Evidence:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.memories: list[Recalled] = []
        self.models: list[MentalModel] = []
        self.steps: list[Step] = []
        self.share = FIRST_TOKENS[question.budget] // 2
        self.left = 2 * FIRST_TOKENS[question.budget]
        allowed = question.scope.types
        self.types = {tool: [t for t in types if t in (allowed or types)] for tool, types in TYPES.items()}
        self.searches = [tool for tool, types in self.types.items() if types]
        if not question.exclude_mental_models and not question.as_of:  # A model may know of later things.
            self.searches.insert(0, "search_mental_models")

    def tools(self) -> list[dict[str, Any]]:
        parameters = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
        return [{"name": n, "description": DESCRIPTIONS[n], "parameters": parameters} for n in self.searches]

    def search(self, tool: str, query: object) -> int:
        """Returns how much is new. An unknown tool or a repeated search finds nothing."""
        query = clean_text(query).strip()[:10_000] if isinstance(query, str) else ""
        if (
            not query
            or tool not in self.searches
            or any((s.tool, s.query) == (tool, query) for s in self.steps)
        ):
            return 0
        started, before = time.monotonic(), len(self.memories) + len(self.models)
        if tool in self.types:
            self.add_memories(query, self.types[tool])
        else:
            self.add_models(query)
        found = len(self.memories) + len(self.models) - before
        self.steps.append(Step(tool, query, found, round((time.monotonic() - started) * 1000)))
        return found

    def add_memories(self, query: str, types: list[str]) -> None:
        known = {memory.id for memory in self.memories}
        # The facts get whatever the observations left of the first search.
        unused = self.left - FIRST_TOKENS[self.question.budget] if "observation" not in types else 0
        room = min(max(self.share, unused), self.left)
        for memory in self.question.recall(query, types=types, max_tokens=1_000_000):
            if memory.id not in known:
                if room <= 0 or (tokens := cost(memory)) > self.left:
                    break
                self.memories.append(memory)
                room -= tokens
                self.left -= tokens

    def add_models(self, query: str) -> None:
        question, wanted = self.question, set(keywords(query))
        models = (
            MentalModel.objects.filter(question.scope.tagged(), bank=question.bank)
            .exclude(content="")
            .exclude(slug__in=[*question.exclude_mental_model_ids, *(model.slug for model in self.models)])
        )
        shared = {
            pk: len(wanted.intersection(keywords(f"{name} {source_query}")))
            for pk, name, source_query in models.values_list("pk", "name", "source_query")
        }
        best = sorted(filter(shared.__getitem__, shared), key=shared.__getitem__, reverse=True)[:10]
        visible = MemoryUnit.objects.visible(question.bank.pk, question.scope)
        added = 0
        for model in sorted(models.with_staleness().filter(pk__in=best), key=lambda m: best.index(m.pk)):
            tokens = count_tokens(model.content)
            if added == MODELS_PER_SEARCH or tokens > self.left - self.share:
                continue
            # A model's tags do not bound its content: an untagged one has read the whole bank. It is shown
            # only if the caller may still see every memory that it was written from.
            if visible.filter(pk__in=model.evidence).count() == len(set(model.evidence)):
                self.models.append(model)
                self.left -= tokens
                added += 1

    def shrink(self) -> bool:
        """For a small context window: drop the worst third of each kind. Says whether anything went."""
        before = len(self.memories) + len(self.models)
        observations = [memory for memory in self.memories if memory.fact_type == "observation"]
        facts = [memory for memory in self.memories if memory.fact_type != "observation"]
        self.memories = [*better_part(observations), *better_part(facts)] or self.memories[:1]
        self.models = better_part(self.models)
        return 0 < len(self.memories) + len(self.models) < before

    @cached_property
    def observations_lag(self) -> bool:
        scope = replace(self.question.scope, types=[])
        return MemoryUnit.objects.visible(self.question.bank.pk, scope).filter(UNCONSOLIDATED).exists()

    def data(self) -> dict[str, Any]:
        models = [
            {"id": f"p{n}", "question": model.source_query, "stale": model.is_stale, "text": model.content}
            for n, model in enumerate(self.models, 1)
        ]
        entries = [{"id": f"m{n}", **described(memory)} for n, memory in enumerate(self.memories, 1)]
        observations = [{**e, "stale": self.observations_lag} for e in entries if e["type"] == "observation"]
        facts = [entry for entry in entries if entry["type"] != "observation"]
        return {"mental_models": models, "observations": observations, "facts": facts}


def better_part(best_first: list[Any]) -> list[Any]:
    return best_first[: len(best_first) * 2 // 3]


def cost(memory: Recalled) -> int:
    return (
        count_tokens(f"{memory.text[:SHOWN_LENGTH]} {' '.join(map(str, setting(memory).values()))}")
        + ENTRY_TOKENS
    )


def setting(memory: Recalled) -> dict[str, Any]:
    """Whose words they are, where they were said, and which of them no longer hold."""
    fields = {
        "speaker": memory.speaker,
        "role": "" if memory.role == memory.speaker.casefold() else memory.role,
        "context": memory.context[:CONTEXT_LENGTH],
        "tags": memory.tags,
        "replaced_parts": [memory.text[part.start : part.end][:CONTEXT_LENGTH] for part in memory.outdated],
    }
    return {name: value for name, value in fields.items() if value}


def described(memory: Recalled) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": memory.fact_type, "said_on": str(memory.said_on), **setting(memory)}
    if start := memory.occurred_start:
        entry["happened"] = days(start, memory.occurred_end or start)
    if memory.superseded_at:
        entry["replaced_on"] = f"{memory.superseded_at:%Y-%m-%d}"
    if memory.fact_type == "observation":
        entry["sources"] = memory.proof_count
    return {**entry, "text": memory.text[:SHOWN_LENGTH]}


def days(start: datetime, end: datetime) -> str:
    """A day runs from midnight on its speaker's clock but is stored in UTC. Its noon has the right date."""
    noon = min(timedelta(hours=12), (end - start) / 2)
    return "/".join(dict.fromkeys(f"{moment:%Y-%m-%d}" for moment in (start + noon, end - noon)))
