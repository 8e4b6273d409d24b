"""A small bank with a row of every kind, and ways to reach its pages."""

import re
from html import unescape
from html.parser import HTMLParser
from types import SimpleNamespace

from django.contrib import admin
from django.utils import timezone
from django.utils.html import strip_tags

from consolidation.api import create_folder, create_mental_model
from consolidation.models import Directive
from memory.api import retain
from memory.models import Document, LLMCall, MemoryUnit, ObservationHistory
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.replay import replayed

SHUTS = "The Leeds depot shuts at six."


@replayed
def depot(bank="acme", extra=""):
    """Everything is fresh and nothing is in flight. `extra` is put into every piece of text."""
    tags = ["depot", *([extra] if extra else [])]
    shared = {"tags": tags, "context": extra, "metadata": {"note": extra}}
    retain(bank, f"{SHUTS} {extra}", document_id=f"note-1{extra}", **shared)
    retain(bank, f"{SHUTS} {extra}", document_id=f"note-2{extra}", **shared)
    model = create_mental_model(
        bank,
        name=f"Depot{extra}",
        source_query=f"When does the depot shut?{extra}",
        tags=tags,
        refresh_after_consolidation=True,
    )
    drain()
    retain(
        bank,
        [{"content": f"Forklifts charge overnight at the depot. {extra}", "entities": [f"Forklifts{extra}"]}],
        document_id="note-3",
        **shared,
    )
    retain(bank, "Invoices are paid monthly.", document_id="bills", tags=["billing"], timestamp="2024-03-05")
    drain()
    units = MemoryUnit.objects.filter(bank_id=bank)
    observation = units.observations().get()
    create_folder(bank, f"Handbook{extra}")
    ObservationHistory.objects.record(observation, reason=extra)
    Directive.objects.create(bank_id=bank, name=f"Be brief{extra}", content=f"Answer in a line.{extra}")
    LLMCall.objects.create(
        bank_id=bank,
        purpose="reflect",
        model=f"m{extra}",
        tokens=700,
        outcome="ok",
        expires_at=timezone.now(),
    )
    model.refresh_from_db()
    document = Document.objects.get(bank_id=bank, external_id=f"note-1{extra}")
    return SimpleNamespace(
        model=model, observation=observation, document=document, fact=document.units.get(), bank=document.bank
    )


def url(row, view="change"):
    return page_url(row._meta.label_lower, view, row.pk)


def our_models():
    return [
        m
        for m in admin.site._registry
        if m._meta.app_label in ("hindsight_memory", "hindsight_consolidation")
    ]


def every_page():
    """Each list, and the page of the first and last row of each model."""
    for model in our_models():
        yield page_url(model._meta.label_lower)
        if not model._meta.proxy:
            yield from (url(row) for row in (model.objects.first(), model.objects.last()) if row)


def text(response):
    """What a reader sees below the header."""
    assert response.status_code == 200
    content = response.content.decode().partition('id="content-start"')[2]
    return " ".join(unescape(strip_tags(re.sub(r"<(?=t[dh]|dd|strong|div|li)", " <", content))).split())


def links(response):
    content = response.content.decode().partition('id="content-start"')[2]
    return {unescape(href) for href in re.findall(r'href="(/admin/[^"]*)"', content)}


def act(client, model, action, rows, **extra):
    data = {"action": action, "_selected_action": [row.pk for row in rows], **extra}
    return client.post(page_url(model), data, follow=True)


class _Forms(HTMLParser):
    """What a browser would send of each form of a page, leaving out its buttons."""

    def __init__(self):
        super().__init__()
        self.forms, self.name, self.in_textarea = [], None, False

    def handle_starttag(self, tag, attributes):
        got = dict(attributes)
        if tag == "form":
            self.forms.append({})
        elif tag in ("textarea", "select"):
            self.name, self.in_textarea = got["name"], tag == "textarea"
        elif tag == "option" and ("selected" in got or self.name not in self.forms[-1]):
            self.forms[-1][self.name] = [got["value"]]
        elif tag == "input" and "name" in got and got["type"] not in ("submit", "checkbox"):
            self.forms[-1].setdefault(got["name"], []).append(got.get("value", ""))
        elif "checked" in got:
            self.forms[-1].setdefault(got["name"], []).append(got.get("value", "on"))

    def handle_data(self, data):
        if self.in_textarea:
            self.forms[-1][self.name], self.in_textarea = [data.removeprefix("\n")], False


def filled(response, **typed):
    """The last form of a page as it would be sent, with `typed` changed. None clears a tick."""
    parser = _Forms()
    parser.feed(response.text)
    return {
        name: value for name, value in (parser.forms[-1] | {"_save": ""} | typed).items() if value is not None
    }
