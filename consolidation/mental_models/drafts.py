"""Working out a model's next content. Nothing here writes."""

import difflib
import uuid
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from consolidation.models import MentalModel
from consolidation.reflect.answers import Answer, Question, Usage
from consolidation.reflect.asking import answer
from memory.conf import conf
from memory.errors import BadReply, Conflict, InvalidInput, NotFound
from memory.inputs.values import parse_as_of
from memory.models import MemoryUnit
from memory.recall.results import Recalled


@dataclass(frozen=True)
class Draft:
    content: str
    previous: str
    # Every unit that the content may rest on, cited or not. Forgetting one of them erases the content.
    evidence: list[uuid.UUID] = field(default_factory=list)
    based_on: list[Recalled] = field(default_factory=list)
    mode: str = "full"
    note: str = ""
    extractive: bool = False
    usage: Usage = field(default_factory=Usage)

    @property
    def diff(self) -> str:
        before, after = self.previous.splitlines(), self.content.splitlines()
        return "\n".join(difflib.unified_diff(before, after, "current", "refreshed", lineterm=""))


def preview_refresh(model: MentalModel, *, full: bool = False) -> Draft:
    """What a refresh would write now. With an LLM, it costs what a refresh does."""
    return draft(reloaded(model), full=full)


def mental_model_as_of(model: MentalModel, as_of: datetime | date | str) -> Draft:
    """Its answer from what had been said by then. Nothing is saved. With an LLM, it costs what a refresh does."""
    if not (until := parse_as_of(as_of)):
        raise InvalidInput("as_of needs a date.")
    return draft(reloaded(model), full=True, as_of=until)


def reloaded(model: MentalModel) -> MentalModel:
    if current := MentalModel.objects.with_staleness().select_related("bank").filter(pk=model.pk).first():
        return current
    raise NotFound(f"The mental model {model.name!r} no longer exists.")


def draft(model: MentalModel, *, full: bool = False, as_of: datetime | None = None) -> Draft:
    visible = MemoryUnit.objects.visible(model.bank_id, model.scope)
    if as_of:
        visible = visible.filter(mentioned_at__lte=as_of)
    if not visible.exists():
        return Draft("", model.content, note="Its scope matches 0 memories, so there is nothing to write.")
    # Other models are left out: staleness follows memories, and would not follow them.
    options: dict[str, Any] = {"exclude_mental_models": True, "as_page": True, "as_of": as_of}
    question = Question(model.bank, model.source_query, model.scope, model.max_tokens, "mid", **options)
    note = ""
    if model.mode == MentalModel.Mode.DELTA and conf.uses_llm and not full:
        from consolidation.mental_models import delta  # Without an LLM, pydantic stays unloaded.

        try:
            return drafted(model, delta.edit_page(model, question), model.evidence, mode="delta")
        except delta.Rebuild as reason:
            note = f"Written in full: {reason}."
    written = answer(question)
    if not written.based_on.memories and written.extractive and visible.exists():
        return Draft("", model.content, note="Its scope holds only small talk, so there is nothing to write.")
    if not written.based_on.memories and not visible.exists():
        # No fault of the model's, so it is tried again in seconds and counts nothing towards the breaker.
        raise Conflict("Its memories were deleted while they were being read.")
    if not written.text.strip() or not written.based_on.memories:
        raise BadReply("The answer was empty or rested on no memory, so the content is unchanged.")
    return drafted(model, written, [], note=note)


def drafted(
    model: MentalModel, written: Answer, earlier: list[uuid.UUID], mode: str = "full", note: str = ""
) -> Draft:
    memories = written.based_on.memories
    evidence = list(dict.fromkeys([*earlier, *(memory.id for memory in memories)]))
    return Draft(
        written.text, model.content, evidence, memories, mode, note, written.extractive, written.usage
    )
