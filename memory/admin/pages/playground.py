"""A bank's playground: the verbs of the API, tried by hand."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.html import format_html
from django.utils.http import urlencode

from memory import api
from memory.admin.kit.base import ConsoleAdmin, may
from memory.admin.kit.fields import ProseField, TagsField
from memory.admin.kit.resubmitting import AlreadySent, only_once
from memory.admin.kit.search import may_recall
from memory.errors import HindsightError
from memory.inputs.scope import DEFAULT_TAG_MODE, TAG_MODES
from memory.models import AsyncOperation, Bank, MemoryUnit
from memory.templatetags.hindsight_admin import operation_link

COLOURS = 8
MAX_ADDRESS = 4000  # Web servers refuse a longer one.
SIGNALS = {
    "meaning": "How close its vector is to the question's.",
    "wording": "How well its words match each word of the question, synonyms included.",
    "keywords": "Words that it shares with the question. Rare ones count most.",
    "neighbours": "The passages around it match.",
    "time": "It lies in or near the dates that the question names, or is recent and the question is part of a chat.",
    "dated": "The question asks when, and it gives a date.",
    "speaker": "It was said by, or about, someone the question names.",
    "entities": "It mentions what the question names.",
    "graph": "It is the cause or the effect of a good match.",
    "role": "A penalty on what an assistant said, unless the question asks for that.",
    "kind": "For what people say of themselves; against courtesies, questions and denials.",
    "current": "It is put just ahead of what it replaced or, for a question about the past, of its successor.",
    "substance": "For names and numbers; against length.",
    "proof": "The number of an observation's sources.",
    "reranker": "The reranker's judgement.",
}


class RetainForm(forms.Form):
    content = ProseField(label="Text", widget=forms.Textarea({"rows": 6, "autofocus": True}))
    tags = TagsField()
    timestamp = forms.DateField(
        label="Said on",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="Words such as “yesterday” are read from this day. Empty means now.",
    )
    document_id = forms.CharField(required=False, help_text="Text is added to a document that has this id.")


class QuestionForm(forms.Form):
    query = forms.CharField(label="Question", widget=forms.TextInput({"autofocus": True}))
    tags = TagsField()
    tags_match = forms.ChoiceField(choices=[(mode, mode) for mode in TAG_MODES], initial=DEFAULT_TAG_MODE)
    budget = forms.ChoiceField(choices=[(name, name) for name in ("low", "mid", "high")], initial="mid")
    as_of = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="Only what had been said by the end of this day, as it stood then.",
    )

    def clean_tags(self) -> list[str] | None:
        return self.cleaned_data["tags"] or None


def explain(results: list[api.Recalled]) -> list[dict[str, Any]]:
    """Each score as a bar of what the signals added. A signal keeps its colour, and all bars share one scale."""
    names = list(dict.fromkeys(name for result in results for name in result.signals))
    longest = max((sum(max(part, 0) for part in result.signals.values()) for result in results), default=0)
    rows = []
    for result in results:
        parts, left = [], 0
        for name, value in result.signals.items():
            width = round(1000 * max(value, 0) / (longest or 1))
            if abs(value) >= 0.005:
                colour = names.index(name) % COLOURS
                parts.append(
                    {"name": name, "value": f"{value:+.2f}", "x": left, "width": width, "colour": colour}
                )
            left += width
        rows.append({"result": result, "parts": parts})
    return rows


def recall(page: ConsoleAdmin, request: HttpRequest, bank: Bank, **question: Any) -> dict[str, Any]:
    recalled = api.recall(bank.pk, limit=20, **question)
    used = {name for result in recalled.results for name in result.signals}
    glossary = [(name, meaning) for name, meaning in SIGNALS.items() if name in used]
    return {"recalled": recalled, "explained": explain(recalled.results), "glossary": glossary}


def retain(page: ConsoleAdmin, request: HttpRequest, bank: Bank, document_id: str, **item: Any) -> None:
    if document_id:
        item |= {"document_id": document_id, "update_mode": "append"}
    try:
        with only_once(request):
            key = api.retain(bank.pk, background=True, **item).operation_id
    except AlreadySent:
        messages.warning(request, "This text was already sent, so it was not queued again.")
        return
    page.log(request, bank, f"Queued retain {key}")
    follow = operation_link(key, "Follow its progress")
    text = format_html("The text is queued. {}.", follow)
    messages.success(request, text if may(request, "view", AsyncOperation) else "The text is queued.")
    page.warn_if_no_worker(request)


@dataclass(frozen=True)
class Verb:
    form: type[forms.Form]
    allowed: Callable[[HttpRequest], bool]
    # Returns what the page is to show, or None if it wrote something.
    play: Callable[..., dict[str, Any] | None]
    # It writes nothing and calls no LLM, so its address alone may run it.
    repeatable: bool = False


RECALL = Verb(QuestionForm, may_recall, recall, repeatable=True)
RETAIN = Verb(RetainForm, lambda request: may(request, "add", MemoryUnit), retain)


@admin.action(permissions=["play"])
def playground(page: Any, request: HttpRequest, queryset: QuerySet) -> HttpResponse:
    bank, verbs = queryset.get(), page.open_verbs(request)
    name = request.GET.get("verb") or next(iter(verbs))
    if not (verb := verbs.get(name)):
        raise PermissionDenied
    repeated = request.GET if verb.repeatable and "query" in request.GET else None
    form = verb.form(request.POST if request.method == "POST" else repeated, initial=request.GET.dict())
    shown = {
        "title": f"Playground: {bank}",
        "original": bank,
        "verbs": list(verbs),
        "verb": name,
        "form": form,
    }
    if form.is_valid():
        started = time.monotonic()
        try:
            outcome = verb.play(page, request, bank, **form.cleaned_data)
        except HindsightError as error:
            form.add_error(None, str(error))
        else:
            if outcome is None:  # Reloading the page must not send it again.
                return HttpResponseRedirect(request.get_full_path())
            shown |= outcome | {"milliseconds": round(1000 * (time.monotonic() - started))}
            address = f"?{urlencode({'verb': name} | {field.name: field.data or '' for field in form})}"
            if len(address) <= MAX_ADDRESS:
                shown["address"] = address
    return page.page(request, page.playground_template, **shown)
