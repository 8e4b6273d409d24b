"""The routes of Hindsight's protocol that answer 501."""

from functools import partial
from typing import NoReturn

from django.http import HttpRequest
from django.urls import URLPattern, path
from ninja.errors import HttpError

BANK = "v1/default/banks/<bank_id>"
FEATURES = {
    "attachments": ["attachments/<path:rest>"],
    "routes that Hindsight has retired": [
        "profile",
        "background",
        "entities/<rest>/regenerate",
        "document-transfer",
        "document-transfer/export",
    ],
}


def refuse(feature: str, request: HttpRequest, **arguments: str) -> NoReturn:
    raise HttpError(501, f"This server does not support {feature}.")


def patterns() -> list[URLPattern]:
    return [
        path(f"{BANK}/{route}", partial(refuse, feature))
        for feature, routes in FEATURES.items()
        for route in routes
    ]
