"""The verbs that this app adds to a bank's playground."""

import re
from typing import Any

from django import forms
from django.http import HttpRequest

from consolidation import api
from consolidation.admin.mental_models import evidence_of
from consolidation.models import MentalModel
from consolidation.reflect.answers import CITATION
from memory.admin.kit.base import ConsoleAdmin, may
from memory.admin.kit.search import may_recall
from memory.admin.pages.playground import QuestionForm, Verb
from memory.models import Bank, MemoryUnit
from memory.templatetags.hindsight_admin import page_url

LEFT_OUT_SHOWN = 20


class ContextForm(QuestionForm):
    budget = None  # type: ignore[assignment]
    max_tokens = forms.IntegerField(initial=1000, min_value=1, max_value=100_000)


def may_write_context(request: HttpRequest) -> bool:
    return may_recall(request) and may(request, "view", MentalModel)


def context(page: ConsoleAdmin, request: HttpRequest, bank: Bank, **question: Any) -> dict[str, Any]:
    written = api.context(bank.pk, explain=True, **question)
    included = [decision for decision in written.explanation if decision.included]
    left_out = [decision for decision in written.explanation if not decision.included][:LEFT_OUT_SHOWN]
    return {"written": written, "decisions": {"Included": included, "Left out": left_out}}


def may_reflect(request: HttpRequest) -> bool:
    return may(request, "change", Bank) and may(request, "view", MemoryUnit)


def reflect(page: ConsoleAdmin, request: HttpRequest, bank: Bank, **question: Any) -> dict[str, Any]:
    answer = api.reflect(bank.pk, **question)
    page.log(request, bank, "Reflected in the playground")
    evidence = evidence_of(bank.pk, [memory.id for memory in answer.based_on.memories])
    return {"answer": answer, "text": with_linked_citations(answer), **evidence}


def with_linked_citations(answer: api.Answer) -> str:
    """Markdown in which each of an LLM's citations, such as [m1], leads to what it cites."""
    memories, models = enumerate(answer.based_on.memories, 1), enumerate(answer.based_on.mental_models, 1)
    urls = {f"m{n}": page_url("memory.memoryunit", "change", memory.id) for n, memory in memories}
    urls |= {f"p{n}": page_url("consolidation.mentalmodel", "change", model.pk) for n, model in models}

    def linked(match: re.Match[str]) -> str:
        links = (
            f"[{label}]({urls[label]})" if urls.get(label) else label
            for label in re.findall(r"\w+", match[2])
        )
        return rf"{match[1]}\[{', '.join(links)}\]"

    return answer.text if answer.extractive else CITATION.sub(linked, answer.text)


CONTEXT = Verb(ContextForm, may_write_context, context, repeatable=True)
REFLECT = Verb(QuestionForm, may_reflect, reflect)
