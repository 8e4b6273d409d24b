"""A bank's playground: the verbs of the API, tried by hand."""

import time
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern
from django.utils.html import format_html

from memory import api
from memory.admin.base import ConsoleAdmin, may
from memory.admin.fields import ProseField, TagsField
from memory.admin.resubmitting import AlreadySent, only_once
from memory.admin.search import may_recall
from memory.errors import HindsightError
from memory.inputs.scope import DEFAULT_TAG_MODE, TAG_MODES
from memory.models import AsyncOperation, Bank, MemoryUnit
from memory.templatetags.hindsight_admin import link_to

COLOURS = 8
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


class Playground(ConsoleAdmin):
    """Each verb has a form, `has_VERB_permission` and `play_VERB`."""

    verbs: dict[str, type[forms.Form]] = {"recall": QuestionForm, "retain": RetainForm}
    playground_template = "playground"

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<path:object_id>/playground/", self.playground, "playground"),
            *super().get_urls(),
        ]

    def has_recall_permission(self, request: HttpRequest) -> bool:
        return may_recall(request)

    def has_retain_permission(self, request: HttpRequest) -> bool:
        return may(request, "add", MemoryUnit)

    def open_verbs(self, request: HttpRequest) -> list[str]:
        return [verb for verb in self.verbs if getattr(self, f"has_{verb}_permission")(request)]

    def playground(self, request: HttpRequest, object_id: str) -> HttpResponse:
        bank = self.viewable(request, object_id)
        verbs = self.open_verbs(request)
        verb = request.GET.get("verb") or next(iter(verbs), "")
        if verb not in verbs:
            raise PermissionDenied
        form = self.verbs[verb](request.POST if request.method == "POST" else None)
        outcome: dict[str, Any] = {}
        if form.is_valid():
            started = time.monotonic()
            try:
                outcome = getattr(self, f"play_{verb}")(request, bank, **form.cleaned_data)
            except HindsightError as error:
                form.add_error(None, str(error))
            else:
                if not outcome:  # It wrote something, so reloading the page must not send it again.
                    return HttpResponseRedirect(request.get_full_path())
                outcome["milliseconds"] = round(1000 * (time.monotonic() - started))
        context = {
            "title": f"Playground: {bank}",
            "original": bank,
            "verbs": verbs,
            "verb": verb,
            "form": form,
        }
        return self.page(request, self.playground_template, **context, **outcome)

    def play_recall(self, request: HttpRequest, bank: Bank, **question: Any) -> dict[str, Any]:
        recalled = api.recall(bank.pk, limit=20, **question)
        used = {name for result in recalled.results for name in result.signals}
        glossary = [(name, meaning) for name, meaning in SIGNALS.items() if name in used]
        return {"recalled": recalled, "explained": explain(recalled.results), "glossary": glossary}

    def play_retain(self, request: HttpRequest, bank: Bank, document_id: str, **item: Any) -> dict[str, Any]:
        if document_id:
            item |= {"document_id": document_id, "update_mode": "append"}
        try:
            with only_once(request):
                key = api.retain(bank.pk, background=True, **item).operation_id
        except AlreadySent:
            self.message_user(
                request, "This text was already sent, so it was not queued again.", messages.WARNING
            )
            return {}
        self.log(request, bank, f"Queued retain {key}")
        follow = link_to("memory.asyncoperation", key, "Follow its progress")
        text = format_html("The text is queued. {}.", follow)
        self.message_user(
            request, text if may(request, "view", AsyncOperation) else "The text is queued.", messages.SUCCESS
        )
        self.warn_if_no_worker(request)
        return {}
