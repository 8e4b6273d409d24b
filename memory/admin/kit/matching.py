"""What a bank or a tag that was typed into a filter stands for.

One that exists stands for itself alone, so `user:1` never takes in `user:10`. Any other text stands for those that
equal it but for case, or else for those that hold it.
"""

from collections.abc import Iterable, Sequence

from django.db.models import CharField, Func, Model, QuerySet, Value
from django.http import HttpRequest

from memory.admin.kit.tenants import visible
from memory.inputs.values import clean_text
from memory.models import Bank, Document, MemoryUnit, Passage, ScopeRevision


def banks_like(request: HttpRequest, text: str) -> Iterable[str]:
    banks = visible(request, Bank.objects.filter(pk__icontains=text))
    return banks.order_by("pk").values_list("pk", flat=True)


def tags_like(request: HttpRequest, model: type[Model], text: str, banks: Sequence[str] = ()) -> list[str]:
    joined = Func("tags", Value(" "), function="array_to_string", output_field=CharField())
    rows = _tagged(request, model, banks).alias(joined=joined).filter(joined__icontains=text)
    tags = rows.values_list(Func("tags", function="unnest", output_field=CharField()), flat=True)
    return sorted(tag for tag in tags.order_by().distinct() if text.casefold() in tag.casefold())


def chosen_banks(request: HttpRequest) -> list[str]:
    """Empty if the filter is."""
    if not (text := clean_text(request.GET.get("bank", ""))):
        return []
    if visible(request, Bank.objects.filter(pk=text)).exists():
        return [text]
    return _closest(text, banks_like(request, text.strip()))


def chosen_tags(request: HttpRequest, model: type[Model], banks: Sequence[str] = ()) -> list[str]:
    """Empty if the filter is."""
    if not (text := clean_text(request.GET.get("tag", ""))):
        return []
    if _tagged(request, model, banks).filter(tags__contains=[text]).exists():
        return [text]
    return _closest(text, tags_like(request, model, text.strip(), banks))


def _closest(text: str, candidates: Iterable[str]) -> list[str]:
    names = list(candidates)
    return [name for name in names if name.casefold() == text.strip().casefold()] or names or [text]


def _tagged(request: HttpRequest, model: type[Model], banks: Sequence[str]) -> QuerySet:
    """Rows with the tags of the model's own. For the large tables, those are the scopes of their memories."""
    source = ScopeRevision if model in (MemoryUnit, Document, Passage) else model
    rows = visible(request, source._default_manager.all())
    return rows.filter(bank__in=banks) if (banks := banks or chosen_banks(request)) else rows
