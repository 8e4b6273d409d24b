"""The page on which people see, correct and erase what is remembered about them."""

import uuid
from collections.abc import Callable
from functools import wraps
from itertools import groupby
from tempfile import TemporaryFile
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import BadRequest, ImproperlyConfigured, PermissionDenied
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render, resolve_url
from django.template.loader import select_template
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_http_methods

from consolidation.personal.entries import by_ids, remembered, with_details
from consolidation.personal.person import Memory
from consolidation.personal.subjects import beyond_doubt, names_it
from memory.conf import conf
from memory.editing.edits import MAX_FACT_LENGTH
from memory.erasing.selection import parse_memory_ids
from memory.errors import Conflict, InvalidInput, NotFound, ProviderError, TryLater
from memory.events.actors import Actor, acting
from memory.inputs.values import clean_text

View = Callable[..., HttpResponseBase]

READ, WRITE = ["GET", "HEAD"], ["POST"]
PAGE_SIZE = 50
MAX_QUERY = 500
TURNS_AROUND = 2
GROUPS = {
    "instruction": _("How you want to be answered"),
    "constraint": _("Needs and preferences"),
    "fact": _("About you"),
    "event": _("Events and plans"),
}
NOTICES = {
    "added": _("It is remembered."),
    "corrected": _("It is corrected."),
    "deleted": _("It is deleted."),
    "kept": _("Nothing was deleted."),
    "erased": _("Everything is erased."),
    "resumed": _("Your chats are remembered again."),
}


class TextForm(forms.Form):
    text = forms.CharField(max_length=MAX_FACT_LENGTH, widget=forms.Textarea({"rows": 3}))


def own_page(methods: list[str]) -> Callable[[View], View]:
    """The view gets the visitor's `Memory`, and reads and writes through nothing else."""

    def decorate(view: View) -> View:
        @wraps(view)
        def call(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if not conf.MEMORY_FOR:
                raise ImproperlyConfigured(
                    "Set HINDSIGHT_MEMORY_FOR to a function that gives a request's Memory."
                )
            user = getattr(request, "user", None)
            if (memory := import_string(conf.MEMORY_FOR)(request)) is None:
                if user is None or user.is_authenticated:
                    raise PermissionDenied
                return redirect(f"{resolve_url(settings.LOGIN_URL)}?{urlencode({'next': home_url(request)})}")
            name = f"user:{user.get_username()}" if user and user.is_authenticated else ""
            try:
                with acting(Actor(name, "page")):
                    return view(request, memory, **arguments)
            except NotFound as error:
                raise Http404 from error
            except InvalidInput as error:
                raise BadRequest from error
            except (Conflict, TryLater, ProviderError):
                return page(request, "unavailable", status=503)

        return never_cache(csrf_protect(require_http_methods(methods)(call)))

    return decorate


def home_url(request: HttpRequest) -> str:
    return reverse("hindsight_personal:home", current_app=getattr(request.resolver_match, "namespace", None))


def done(request: HttpRequest, notice: str) -> HttpResponse:
    return redirect(f"{home_url(request)}?done={notice}")


def page(request: HttpRequest, name: str, status: int = 200, **values: Any) -> HttpResponse:
    site = select_template(["base.html", "hindsight/personal/standalone.html"])
    return render(request, f"hindsight/personal/{name}.html", {"site_base": site, **values}, status=status)


@own_page(READ + WRITE)
def home(request: HttpRequest, memory: Memory) -> HttpResponse:
    form = TextForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        memory.add(form.cleaned_data["text"])
        return done(request, "added")
    if query := clean_text(request.GET.get("q", ""))[:MAX_QUERY].strip():
        return page(request, "search", query=query, found=memory.search(query))
    groups = [(GROUPS[kind], list(each)) for kind, each in groupby(memory.profile(), lambda each: each.kind)]
    return page(
        request,
        "home",
        groups=groups,
        form=form,
        stored=memory.owner.facts().count(),
        paused=memory.is_paused(),
        notice=NOTICES.get(request.GET.get("done", "")),
    )


@own_page(READ)
def everything(request: HttpRequest, memory: Memory) -> HttpResponse:
    facts = with_details(memory.owner.facts()).order_by("-mentioned_at", "document", "-position", "pk")
    part = Paginator(facts, PAGE_SIZE).get_page(request.GET.get("page"))
    return page(request, "everything", part=part, found=[remembered(memory.owner, fact) for fact in part])


@own_page(READ + WRITE)
def detail(request: HttpRequest, memory: Memory, pk: uuid.UUID) -> HttpResponse:
    facts = with_details(memory.owner.facts())
    if not (fact := facts.filter(pk=pk).first()):
        raise Http404
    shown = remembered(memory.owner, fact)
    form = TextForm(request.POST if request.method == "POST" else None, initial={"text": shown.text})
    if form.is_valid():
        if form.has_changed():
            memory.correct(pk, form.cleaned_data["text"])
        return done(request, "corrected")
    near = (fact.position - TURNS_AROUND, fact.position + TURNS_AROUND)
    around = facts.filter(document=fact.document, position__range=near) if fact.document else facts.none()
    turns = [remembered(memory.owner, each) for each in around.order_by("position", "created_at")]
    return page(request, "detail", shown=shown, form=form, turns=turns or [shown])


@own_page(READ + WRITE)
def delete(request: HttpRequest, memory: Memory) -> HttpResponse:
    """It offers the named memories and whatever else was said of the same, and ticks only what is surely meant."""
    if request.method == "POST":
        return done(request, "deleted" if memory.forget(request.POST.getlist("id")) else "kept")
    named = by_ids(memory.owner, parse_memory_ids(request.GET.getlist("id")))
    subject = clean_text(request.GET.get("about", "")).strip() or (named[0].text if named else "")
    if not subject:
        raise Http404
    found = memory.about(subject[:MAX_QUERY])
    asked = [each.id for each in named or (each for each in found if names_it(subject, each.text))]
    sure = beyond_doubt(memory.owner, asked)
    ticked = by_ids(memory.owner, [*asked, *sorted(sure)])
    return page(request, "delete", ticked=ticked, doubtful=[each for each in found if each.id not in sure])


@own_page(WRITE)
def pause(request: HttpRequest, memory: Memory) -> HttpResponse:
    memory.pause()
    return redirect(home_url(request))


@own_page(WRITE)
def resume(request: HttpRequest, memory: Memory) -> HttpResponse:
    memory.resume()
    return done(request, "resumed")


@own_page(WRITE)
def download(request: HttpRequest, memory: Memory) -> FileResponse:
    """It is no GET, because an export is written to the record of events."""
    file = TemporaryFile()  # noqa: SIM115 - The response closes it.
    memory.export(file)
    file.seek(0)
    return FileResponse(
        file, as_attachment=True, filename="memory.txt", content_type="text/plain; charset=utf-8"
    )


@own_page(READ + WRITE)
def erase(request: HttpRequest, memory: Memory) -> HttpResponse:
    if request.method == "POST":
        memory.forget_everything()
        return done(request, "erased")
    return page(request, "erase", stored=memory.owner.facts().count())
