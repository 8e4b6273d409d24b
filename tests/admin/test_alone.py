"""The memory app's admin, in a project that has no consolidation app."""

import subprocess
import sys

import pytest
from django.conf import settings
from django.db import connection

from memory.api import retain
from tests.admin.sample import SHUTS

SCRIPT = """
import sys, django
from django.conf import settings
from tests import settings as base

options = {name: value for name, value in vars(base).items() if name.isupper()}
options["INSTALLED_APPS"] = [app for app in base.INSTALLED_APPS if app not in ("hindsight", "consolidation")]
options["DATABASES"]["default"]["NAME"] = sys.argv[1]
settings.configure(**options | {"ROOT_URLCONF": __name__})
django.setup()

from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client
from django.urls import path
from memory.templatetags.hindsight_admin import page_url

urlpatterns = [path("staff/", admin.site.urls)]
client = Client(headers={"host": "localhost"})
client.force_login(User.objects.create_superuser("alone"))
pages = [page_url("memory.bank", "playground", "acme")]
for model in admin.site._registry:
    if model._meta.app_label == "hindsight_memory":
        pages.append(page_url(model._meta.label_lower))
        if not model._meta.proxy and (row := model.objects.first()):
            pages.append(page_url(model._meta.label_lower, "change", row.pk))
assert not any(name.startswith("consolidation") for name in sys.modules)
print(*(client.get(page).status_code for page in pages))
"""


@pytest.mark.django_db(transaction=True)
def test_memory_admin_works_without_the_consolidation_app():
    retain("acme", SHUTS)
    command = [sys.executable, "-c", SCRIPT, connection.settings_dict["NAME"]]
    done = subprocess.run(command, cwd=settings.BASE_DIR, capture_output=True, text=True)
    statuses = done.stdout.split()
    assert set(statuses) == {"200"}, done.stderr
    assert len(statuses) > 15
