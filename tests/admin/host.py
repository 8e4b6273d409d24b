"""A host with the memory app alone, its admin under /staff/, and models that point at ours.

Run on the database named by its argument, it prints what the pages say and leaves nothing behind.
"""

# ruff: noqa: E402
import json
import sys

import django
from django.conf import settings

from tests import settings as base

options = {name: value for name, value in vars(base).items() if name.isupper()}
options["INSTALLED_APPS"] = [app for app in base.INSTALLED_APPS if app not in ("hindsight", "consolidation")]
options["DATABASES"]["default"]["NAME"] = sys.argv[1]
settings.configure(**options | {"ROOT_URLCONF": __name__, "HINDSIGHT_BANKS_FOR": ""})
django.setup()

from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection, models, transaction
from django.test import Client
from django.urls import path

from memory.models import Document, MemoryUnit
from memory.templatetags.hindsight_admin import page_url


class Pin(models.Model):
    unit = models.ForeignKey(MemoryUnit, models.CASCADE)

    class Meta:
        app_label = "auth"


class Hold(models.Model):
    document = models.ForeignKey(Document, models.PROTECT)

    class Meta:
        app_label = "auth"


urlpatterns = [path("staff/", admin.site.urls)]

with transaction.atomic():
    with connection.schema_editor() as editor:
        editor.create_model(Pin)
        editor.create_model(Hold)
    Pin.objects.create(unit=MemoryUnit.objects.get())
    document = Hold.objects.create(document=Document.objects.get()).document
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("host"))
    pages = [page_url("memory.bank", "playground", "acme")]
    for model in admin.site._registry:
        if model._meta.app_label == "hindsight_memory":
            pages.append(page_url(model._meta.label_lower))
            if not model._meta.proxy and (row := model.objects.first()):
                pages.append(page_url(model._meta.label_lower, "change", row.pk))
    delete = page_url("memory.document", "delete", document.pk)
    seen = {
        "statuses": [client.get(page).status_code for page in pages],
        "confirmation": client.get(delete).context_data["counts"],
        "refusal": client.post(delete, {"post": "yes"}, follow=True).content.decode(),
        "documents": Document.objects.count(),
        "imported": [name for name in sys.modules if name.startswith("consolidation")],
    }
    transaction.set_rollback(True)
print(json.dumps(seen))
