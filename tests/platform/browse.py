"""Run by `manage.py shell` inside a host project: open every admin page of ours, and its static files."""

import contextlib
import re

from django.contrib import admin
from django.contrib.auth import get_user_model
from django.contrib.staticfiles import finders
from django.test import Client
from django.urls import NoReverseMatch, reverse

User = get_user_model()
user = User(**{User.USERNAME_FIELD: "ada@example.com"}, is_superuser=True)
user.is_staff = True
user.save()
client = Client(SERVER_NAME="localhost")
client.force_login(user)

pages = [reverse("admin:index")]
for model in admin.site._registry:
    if model._meta.app_label.startswith("hindsight_"):
        route = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        pages.append(reverse(f"{route}_changelist"))
        for row in model._default_manager.all()[:3]:
            with contextlib.suppress(NoReverseMatch):  # A list may have no detail page.
                pages.append(reverse(f"{route}_change", args=[row.pk]))

for page in pages:
    response = client.get(page, follow=True)
    assert response.status_code == 200, page
    for name in re.findall(r'(?:href|src)="/static/([^"]+)"', response.text):
        assert finders.find(name), name
    print(page)
