"""Swagger UI from django-ninja's own files, with no CDN, static files or template settings."""

from importlib.resources import files

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

FILES = {
    "swagger-ui.css": "text/css",
    "swagger-ui-bundle.js": "text/javascript",
    "swagger-ui-init.js": "text/javascript",
    "favicon.svg": "image/svg+xml",
}
PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Hindsight API</title>
<link rel="icon" href="docs/favicon.svg">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="swagger-ui"></div>
<script type="application/json" id="swagger-settings">{"url": "openapi.json", "validatorUrl": null}</script>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/swagger-ui-init.js"></script>
</html>"""


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(PAGE)


@require_safe
@cache_control(private=True, max_age=86_400)
def file(request: HttpRequest, name: str) -> HttpResponse:
    content = files("ninja").joinpath(f"static/ninja/{name}").read_bytes()
    return HttpResponse(content, content_type=f"{FILES[name]}; charset=utf-8")
