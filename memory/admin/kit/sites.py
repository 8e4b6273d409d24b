"""The admin sites that carry our pages."""

from collections.abc import Callable
from typing import TypeVar

from django.contrib import admin
from django.db.models import Model

Page = TypeVar("Page", bound=type[admin.ModelAdmin])

_sites: list[admin.AdminSite] = [admin.site]
_pages: dict[type[Model], type[admin.ModelAdmin]] = {}


def register(site: admin.AdminSite) -> None:
    """Put the console on another admin site too."""
    _sites.append(site)
    for model in _pages:
        _put(site, model)


def console_page(model: type[Model]) -> Callable[[Page], Page]:
    """As `admin.register`, for every site that has the console. A later class replaces an earlier one."""

    def add(page: Page) -> Page:
        _pages[model] = page
        for site in _sites:
            _put(site, model)
        return page

    return add


def _put(site: admin.AdminSite, model: type[Model]) -> None:
    if site.is_registered(model):
        site.unregister(model)
    site.register(model, _pages[model])
