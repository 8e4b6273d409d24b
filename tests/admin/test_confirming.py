"""What is deleted or forgotten is what the confirmation showed."""

import pytest

from memory.api import retain
from memory.models import Bank, Document, MemoryUnit
from memory.templatetags.hindsight_admin import page_url
from memory.testing import drain
from tests.admin.sample import text, url

pytestmark = pytest.mark.django_db


def select_all(client, model, action):
    chosen = {"action": action, "select_across": "1", "_selected_action": model.objects.first().pk}
    return client.post(page_url(model._meta.label_lower.removeprefix("hindsight_")), chosen)


def confirm(client, preview):
    data = {"post": "yes", **dict(preview.context["resend"])}
    return client.post(preview.request["PATH_INFO"], data, follow=True)


def test_the_preview_of_several_documents_is_their_result(admin_client):
    for name in "abc":
        retain("acme", "The depot in Oslo shuts at six.", document_id=name)
    drain()
    preview = select_all(admin_client, Document, "forget")
    assert "The facts that will go The depot in Oslo shuts at six." in text(preview)
    counts = preview.context["counts"]
    assert ("Observations erased", 1) in counts
    assert " ".join(f"{label}: {count}." for label, count in counts) in text(confirm(admin_client, preview))


@pytest.mark.parametrize("action", ["forget", "delete_selected"])
@pytest.mark.parametrize("model", [Document, MemoryUnit])
def test_select_all_leaves_the_rows_that_arrived_after_the_preview(admin_client, model, action):
    retain("acme", ["One.", "Two."])
    preview = select_all(admin_client, model, action)
    retain("acme", "Three.")
    confirm(admin_client, preview)
    assert MemoryUnit.objects.get().text == "Three."


def test_a_tag_that_gained_text_since_its_preview_is_previewed_again(admin_client):
    retain("acme", "One.", tags=["a"])
    preview = admin_client.post(url(Bank.objects.get(), "forget"), {"tags": "a", "tags_match": "any"})
    retain("acme", "Two.", tags=["a"])
    again = confirm(admin_client, preview)
    assert "has changed since the preview" in text(again) and "One. Two." in text(again)
    assert MemoryUnit.objects.count() == 2
    assert "Facts erased: 2." in text(confirm(admin_client, again))
