import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from memory.templatetags.hindsight_admin import page_url
from tests.admin import sample


@pytest.fixture
def depot(db):
    return sample.depot()


@pytest.fixture
def staff(db, django_user_model):
    """Makes a client for a member of staff with the given permissions. `view` stands for all that view."""

    def make(*codenames):
        user = django_user_model.objects.create_user(
            f"staff{django_user_model.objects.count()}", is_staff=True
        )
        granted = Permission.objects.filter(codename__in=codenames)
        if "view" in codenames:
            granted |= Permission.objects.filter(codename__startswith="view_")
        user.user_permissions.set(granted)
        client = Client()
        client.force_login(user)
        return client

    return make


@pytest.fixture
def found(admin_client):
    def listed(**query):
        return [
            unit.text.strip()
            for unit in admin_client.get(page_url("memory.memoryunit", **query)).context["cl"].result_list
        ]

    return listed
