"""A bare host project, run as a script by test_host.py: no static files, no admin, and strict settings."""

import json
import sys

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="host",
    ALLOWED_HOSTS=["testserver"],
    ROOT_URLCONF=__name__,
    DATABASES={"default": {**json.loads(sys.argv[1]), "ATOMIC_REQUESTS": True}},
    INSTALLED_APPS=[
        *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "postgres")),
        *("memory", "consolidation", "django_q", "hindsight"),
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.auth.middleware.LoginRequiredMiddleware",
    ],
    SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
    DATA_UPLOAD_MAX_MEMORY_SIZE=20,
    HINDSIGHT_EMBEDDING_MODEL="python:memory.testing.HashEmbedder",
    HINDSIGHT_NLI_MODEL="",
)
django.setup()

from django.contrib.auth.decorators import login_not_required  # noqa: E402
from django.db import connection  # noqa: E402
from django.http import HttpResponse  # noqa: E402
from django.test import Client  # noqa: E402
from django.urls import include, path  # noqa: E402

from memory import signals  # noqa: E402

urlpatterns = [
    path("memory/", include("hindsight.api.urls")),
    path("memory/", login_not_required(lambda request: HttpResponse("the host's own"))),
]


def note_depth(**details):
    depths.append(len(connection.atomic_blocks))


def post(path, body):
    return client.post(f"/memory/{path}", body, content_type="application/json").json()


depths = []
signals.facts_changed.connect(note_depth)
client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {sys.argv[2]}"})
post("v1/default/banks/acme/memories", {"items": [{"content": "The depot shuts at six."}]})
tool = {"name": "retain", "arguments": {"content": "The kiln is hot."}}
post("mcp/acme/", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool})
seen = {
    "recalled": post("v1/default/banks/acme/memories/recall", {"query": "kiln"})["results"][0]["text"],
    "transaction depths": depths,
    "docs": [client.get(f"/memory/{name}").status_code for name in ("docs", "docs/swagger-ui.css")],
    "schema has the prefix": "/memory/version" in client.get("/memory/openapi.json").json()["paths"],
    "no key": [Client().get(f"/memory/{name}").status_code for name in ("health", "v1/default/banks")],
    "root": client.get("/memory/").text,
    "standalone modules": sorted({"hindsight.settings", "environ", "whitenoise"} & set(sys.modules)),
}
print(json.dumps(seen))
