"""The small pieces of HTML that the admin's lists and pages share. Every one of them escapes what it is given."""

import difflib
import json
import re
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import datetime
from typing import Any

from django import template
from django.apps import apps
from django.conf import settings
from django.contrib.admin.utils import quote
from django.db.models import Model
from django.http import HttpRequest
from django.template.defaultfilters import date, filesizeformat
from django.urls import NoReverseMatch, reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.http import urlencode
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()

# The request that one of our pages is answering. Links stay on its admin site.
current_request: ContextVar[HttpRequest | None] = ContextVar("current_request", default=None)

SHORTCUTS = {
    "Overview": "Overview",
    "Bank": "Banks",
    "MemoryUnit": "Memories",
    "Document": "Documents",
    "KnowledgeNode": "Knowledge pages",
    "MentalModel": "Mental models",
    "StaleMentalModel": "Stale",
    "InFlightOperation": "In flight",
    "AsyncOperation": "Operations",
    "Event": "Events",
    "LLMCall": "LLM calls",
}
TONES = {
    "completed": "good",
    "consolidated": "good",
    "fresh": "good",
    "ok": "good",
    "observation": "info",
    "processing": "info",
    "pending": "warn",
    "waiting": "warn",
    "failed": "bad",
    "set aside": "bad",
}
# Raw HTML is shown as text. An image would tell its host who read the page, and could carry text out.
MARKDOWN = MarkdownIt("js-default").disable("image")


def _open_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    tokens[index].attrSet("rel", "nofollow noopener noreferrer")
    return renderer.renderToken(tokens, index, options, env)


MARKDOWN.add_render_rule("link_open", _open_link)


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(MARKDOWN.render(text))


@register.simple_tag
def page_url(model: str, view: str = "changelist", pk: Any = None, **query: Any) -> str:
    """`model` is a label such as `memory.bank`. Empty if the site has no such page, or the user may not open it."""
    name = f"admin:hindsight_{model.removeprefix('hindsight_').replace('.', '_')}_{view}"
    site = getattr(current_request.get(), "current_app", None)
    try:
        path = reverse(name, args=[] if pk is None else [quote(pk)], current_app=site)
    except NoReverseMatch:
        return ""
    if not _may_open(model, view):
        return ""
    return f"{path}?{urlencode(query)}" if query else path


def _may_open(model: str, view: str) -> bool:
    request: Any = current_request.get()
    if not request or view not in ("changelist", "change", "add"):
        return True
    page = request.hindsight_site.get_model_admin(
        apps.get_model(f"hindsight_{model.removeprefix('hindsight_')}")
    )
    return page.has_add_permission(request) if view == "add" else page.has_view_or_change_permission(request)


@register.simple_tag
def page_link(label: Any, model: str, view: str = "changelist", **query: Any) -> SafeString:
    """The label alone, for a user who may not open the page."""
    return anchor(page_url(model, view, **query), label)


@register.simple_tag(takes_context=True)
def shortcuts(context: template.Context) -> list[tuple[str, str]]:
    """Django's own menu is alphabetical, and hidden on a phone."""
    return main_pages(context.get("available_apps") or [])


def main_pages(app_list: list[Any]) -> list[tuple[str, str]]:
    """Of a site's list of apps for a user, the labels and addresses of our main pages."""
    urls = {
        m["object_name"]: m["admin_url"]
        for app in app_list
        if app["app_label"].startswith("hindsight_")
        for m in app["models"]
    }
    return [(label, urls[name]) for name, label in SHORTCUTS.items() if urls.get(name)]


@register.simple_tag
def size_limit() -> dict[str, str]:
    """The most that Django takes from a form, and what to tell someone who sent more."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
    message = (
        f"Nothing was saved: this form is too large. The limit is {filesizeformat(limit)}. "
        "Send a long text in parts, or load it as a file with the hindsight_retain command."
    )
    return {"bytes": str(limit), "message": message}


@register.simple_tag
def link_to(model: str, pk: Any, label: Any = None) -> SafeString:
    return anchor(page_url(model, "change", pk), pk if label is None else label)


@register.filter
def link(row: Model | None, label: Any = None) -> str:
    return link_to(row._meta.label_lower, row.pk, row if label is None else label) if row else "-"


@register.filter
def operation_link(key: Any, label: str = "") -> str:
    return link_to("memory.asyncoperation", key, label or str(key)[:8]) if key else "-"


def anchor(url: str, label: Any) -> SafeString:
    return format_html('<a href="{}">{}</a>', url, label) if url else format_html("{}", label)


@register.filter
def number(value: int | None) -> str:
    return f"{value or 0:,}"


@register.simple_tag
def count_link(count: int | None, model: str, **query: Any) -> SafeString:
    return anchor(page_url(model, **query), number(count))


@register.filter
def badge(label: str, tone: str = "") -> SafeString:
    tone = tone or TONES.get(label, "plain")
    return format_html('<span class="hs-badge hs-{}">{}</span>', tone, label) if label else SafeString()


@register.filter
def marks(unit: Any) -> SafeString:
    """Why a memory no longer holds, if it does not."""
    if unit.invalidated_at:
        return badge("invalidated", "bad")
    return badge("replaced" if unit.replaced else "replaced in part" if unit.replaced_in_part else "", "warn")


@register.filter
def tag_list(tags: Iterable[str]) -> SafeString:
    return format_html_join(" ", '<span class="hs-tag">{}</span>', ([tag] for tag in tags))


@register.filter
def when(moment: datetime | None) -> str:
    """Such as "5 min ago" or "in 2 h", with the exact time on hover."""
    if not moment:
        return "-"
    seconds = (timezone.now() - moment).total_seconds()
    units = [(172_800, 86_400, "days"), (7200, 3600, "h"), (60, 60, "min"), (0, 1, "s")]
    span = next(f"{int(abs(seconds) // size)} {name}" for least, size, name in units if abs(seconds) >= least)
    words = "just now" if abs(seconds) < 1 else f"{span} ago" if seconds > 0 else f"in {span}"
    exact = date(timezone.localtime(moment) if timezone.is_aware(moment) else moment, "Y-m-d H:i:s T")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.simple_tag
def progress(done: int, total: int | None) -> SafeString:
    if not total:
        return format_html('<progress aria-label="{}"></progress>', "Progress unknown")
    return format_html(
        '<span class="hs-progress"><progress aria-label="Progress" value="{}" max="{}"></progress> {} of {}</span>',
        *(done, total, number(done), number(total)),
    )


@register.filter
def as_json(value: Any) -> SafeString:
    return format_html('<pre class="hs-json">{}</pre>', json.dumps(value, indent=2, ensure_ascii=False))


@register.simple_tag
def word_diff(before: str, after: str) -> SafeString:
    old, new = (re.findall(r"\S+\s*", text) for text in (before, after))
    parts = []
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        gone, came = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        parts += [("span", came)] if kind == "equal" else [("del", gone), ("ins", came)]
    return format_html_join("", "<{0}>{1}</{0}>", (part for part in parts if part[1]))


@register.simple_tag
def line_diff(before: str, after: str) -> SafeString:
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm=""))[3:]
    tags = {"+": "ins", "-": "del"}
    # A list's dash would read as a removed line.
    rows = [(tags.get(n[0], "span"), "⋯" if n[0] == "@" else re.sub(r"^- ", "• ", n[1:])) for n in lines]
    body = format_html_join("", "<{0}>{1}</{0}>", rows or [("span", "No change.")])
    return format_html('<div class="hs-diff">{}</div>', body)
