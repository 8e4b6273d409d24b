"""What the forms and actions change, who may use them, and what the log says."""

import pytest
from django.contrib import admin
from django.contrib.admin.models import ADDITION, DELETION, LogEntry
from django.db import connection

from consolidation.api import create_mental_model, submit_refresh
from consolidation.models import Directive, MentalModel
from memory import api
from memory.admin.kit import base
from memory.admin.kit.base import ConsoleAdmin
from memory.api import recall, retain
from memory.errors import ProviderUnavailable
from memory.models import AsyncOperation, Bank, Document, MemoryUnit
from memory.templatetags.hindsight_admin import page_url
from memory.testing import HashEmbedder, drain
from tests.admin import sample
from tests.admin.sample import SHUTS, act, every_page, our_models, text, url
from tests.llm.conftest import server  # noqa: F401

STALE = "consolidation.stalementalmodel"
QUESTION = {"query": "When does the depot shut?", "tags_match": "any", "budget": "low"}


def submit(client, page, **typed):
    """Send a page's form as a browser would, with `typed` changed."""
    data = {"_save": ""}
    for field in client.get(page).context["adminform"].form:
        value = field.value()
        if hasattr(field.field.widget, "decompress"):
            parts = field.field.widget.decompress(value)
            data |= {f"{field.name}_{n}": part or "" for n, part in enumerate(parts)}
        elif value is not None and value is not False:
            data[field.name] = value.replace("\n", "\r\n") if isinstance(value, str) else value
    return client.post(page, data | typed, follow=True)


def everything():
    """Every row of every table of ours, and of the admin's log, as text."""
    tables = [name for name in connection.introspection.table_names() if name.startswith("hindsight_")]
    with connection.cursor() as cursor:
        cursor.execute(
            " UNION ALL ".join(f"SELECT t::text FROM {name} t" for name in [*tables, "django_admin_log"])
        )
        return "\n".join(sorted(row for (row,) in cursor))


def logged():
    return [entry.get_change_message() for entry in LogEntry.objects.order_by("pk")]


def button_urls(depot):
    rows = [depot.bank, depot.document, depot.fact, depot.model, AsyncOperation.objects.in_flight().first()]
    own = [url(row, name) for row in rows for name in admin.site.get_model_admin(type(row)).buttons]
    return [*own, page_url(STALE, "refresh_all")]


def test_refresh_is_queued_and_logged_on_the_model(admin_client, depot):
    MentalModel.objects.update(answered="")
    page = text(act(admin_client, STALE, "refresh", [depot.model]))
    assert "Refresh queued: 1 mental model." in page
    assert AsyncOperation.objects.pending().get().task_payload == {"mental_model_id": str(depot.model.pk)}
    assert "Refresh queued" in text(admin_client.get(url(depot.model, "history")))


def test_refresh_all_keeps_to_the_filter_and_queues_each_model_once(admin_client, depot):
    sample.depot(bank="other")
    create_mental_model("acme", name="Fresh", source_query="Bills?")
    drain()
    MentalModel.objects.filter(name="Depot").update(answered="")
    for _ in range(2):
        admin_client.post(page_url(STALE, "refresh_all", bank="acme"))
    assert [operation.bank_id for operation in AsyncOperation.objects.pending()] == ["acme"]
    admin_client.post(page_url(STALE, "refresh_all"))
    assert AsyncOperation.objects.pending().count() == 2


def test_cancel_and_retry_report_what_they_refuse(admin_client, depot):
    done = AsyncOperation.objects.first()
    waiting = AsyncOperation.objects.get(pk=submit_refresh(depot.model).operation_id)
    page = text(act(admin_client, "memory.asyncoperation", "cancel", [done, waiting]))
    assert "Cancelled: 1 operation." in page
    assert "is completed, and cannot be cancelled" in page
    assert "Status pending" in text(admin_client.post(url(waiting, "retry"), follow=True))
    assert logged() == ["Cancelled", "Retried"]
    assert admin_client.post(url(waiting), {"status": "completed"}).status_code == 403


def test_preview_shows_the_change_and_saves_nothing(admin_client, depot):
    retain("acme", "The depot shuts early on Fridays.", tags=["depot"])
    response = admin_client.post(url(depot.model, "preview"))
    assert "<ins>• The depot shuts early on Fridays." in response.content.decode()
    assert MentalModel.objects.get().content == depot.model.content
    assert logged() == ["Previewed a refresh"]


def test_mental_model_form_refuses_a_bad_cron_line_and_queues_the_first_refresh(admin_client, depot):
    page = page_url("consolidation.mentalmodel", "add", bank="acme")
    typed = {"name": "Bills", "source_query": "When do we pay?", "tags": "billing"}
    assert "is not a cron line" in text(submit(admin_client, page, **typed, refresh_cron="0 3 31 2 *"))
    assert "A tag group is" in text(submit(admin_client, page, **typed, tag_groups='[{"x": 1}]'))
    assert "already exists" in text(submit(admin_client, page, **typed, slug=depot.model.slug))
    assert MentalModel.objects.count() == 1

    assert "matches 1 memory" in text(submit(admin_client, page, **typed, refresh_cron="0 3 * * *"))
    drain()
    model = MentalModel.objects.get(name="Bills")
    assert "paid monthly" in model.content
    assert model.slug == str(model.pk)
    assert LogEntry.objects.get(action_flag=ADDITION).get_edited_object() == model


def test_saving_a_mental_model_leaves_what_a_worker_wrote_meanwhile(admin_client, depot, monkeypatch):
    save = ConsoleAdmin.save

    def refreshed_meanwhile(*args, **kwargs):
        MentalModel.objects.update(content="Newer.")
        return save(*args, **kwargs)

    monkeypatch.setattr(ConsoleAdmin, "save", refreshed_meanwhile)
    submit(admin_client, url(depot.model), name="Renamed")
    model = MentalModel.objects.get()
    assert (model.name, model.content, model.is_stale) == ("Renamed", "Newer.", False)


def test_hints_count_the_scope_and_read_the_cron_line(admin_client, depot):
    def hints(**typed):
        return admin_client.get(page_url("consolidation.mentalmodel", "hints", bank="acme", **typed)).json()

    assert hints(tags="depot")["scope"]["text"] == "This scope matches 4 memories."
    assert hints(tags="depot", fact_types="observation")["scope"]["text"] == "This scope matches 1 memory."
    api.update_memory("acme", MemoryUnit.objects.get(tags=["billing"]).pk, invalidated=True)
    assert hints(tags="billing")["scope"] == {"text": "This scope matches 0 memories.", "ok": False}
    assert hints(tag_groups="[")["scope"] == {"text": "Enter a valid JSON.", "ok": False}
    assert "at 03:00 UTC" in hints(refresh_cron="0 3 * * *")["cron"]["text"]
    assert not hints(refresh_cron="daily")["cron"]["ok"]


def test_correcting_a_fact_embeds_it_again_and_withdraws_its_observation(admin_client, depot):
    submit(admin_client, url(depot.fact), text="Penguins guard the gate.")
    best = recall("acme", "Penguins guard the gate.").results[0]
    assert (best.id, round(best.similarity, 1)) == (depot.fact.pk, 1)
    assert not MemoryUnit.objects.observations().exists()
    assert depot.model.stale_reasons
    assert logged() == ["Changed Text."]
    assert "Penguins" not in LogEntry.objects.get().object_repr
    assert (
        admin_client.post(url(MemoryUnit.objects.create(bank_id="acme", fact_type="observation"))).status_code
        == 403
    )


def test_saving_an_untouched_form_changes_nothing(admin_client, db):
    depot = sample.depot(extra='and, "so"')
    MemoryUnit.objects.filter(pk=depot.fact.pk).update(text="Two\nlines. ")
    for row in (depot.fact, depot.document, depot.model):
        assert "was changed successfully" in text(submit(admin_client, url(row)))
    assert logged() == ["No fields changed."] * 3


def test_refused_correction_comes_back_as_typed(admin_client, depot, monkeypatch):
    def down(self, texts):
        raise ProviderUnavailable("The embedding service is down.")

    monkeypatch.setattr(HashEmbedder, "encode", down)
    page = text(submit(admin_client, url(depot.fact), text="Typed with care."))
    assert "The embedding service is down." in page
    assert "Typed with care." in page
    assert MemoryUnit.objects.get(pk=depot.fact.pk).text == SHUTS
    assert logged() == []


@pytest.mark.django_db(transaction=True)
def test_no_transaction_is_open_while_a_correction_is_embedded(admin_client, monkeypatch):
    retain("acme", SHUTS)
    encode, in_transaction = HashEmbedder.encode, []

    def watched(self, texts):
        in_transaction.append(connection.in_atomic_block)
        return encode(self, texts)

    monkeypatch.setattr(HashEmbedder, "encode", watched)
    submit(admin_client, url(MemoryUnit.objects.get()), text="It shuts at seven.")
    assert in_transaction == [False]


def test_banks_documents_and_directives_are_edited(admin_client, depot):
    submit(admin_client, page_url("memory.bank", "add"), id="new", mission="Help.")
    submit(admin_client, url(depot.bank), daily_token_cap=5000)
    submit(admin_client, url(depot.document), tags='a, "b, c"')
    submit(
        admin_client, page_url("consolidation.directive", "add", bank="new"), name="Kind", content="Be kind."
    )
    assert list(Bank.objects.order_by("pk").values_list("mission", "daily_token_cap")) == [
        ("", 5000),
        ("Help.", None),
    ]
    assert depot.document.units.get().tags == ["a", "b, c"]
    assert Directive.objects.get(bank_id="new").content == "Be kind."
    assert "no slash" in text(submit(admin_client, page_url("memory.bank", "add"), id="a/b"))


def test_delete_confirmation_counts_what_else_goes(admin_client, depot):
    page = text(admin_client.get(url(depot.document, "delete")))
    assert (
        "Documents deleted 1 Passages deleted 1 Memory units deleted 1 Observations erased 1 "
        "Observation history entries erased 1 Mental models emptied and rebuilt 1"
    ) in page
    assert "Memory units deleted 5" in text(admin_client.get(url(depot.bank, "delete")))
    assert "Observations erased 1" in text(
        act(admin_client, "memory.memoryunit", "delete_selected", [depot.fact])
    )
    assert MemoryUnit.objects.count() == 5

    act(admin_client, "memory.memoryunit", "delete_selected", [depot.fact], post="yes")
    assert (MemoryUnit.objects.count(), MemoryUnit.objects.backlog().count()) == (3, 1)
    for row in (Document.objects.first(), depot.model, Directive.objects.get(), depot.bank):
        admin_client.post(url(row, "delete"), {"post": "yes"})
        assert not type(row).objects.filter(pk=row.pk).exists()
    assert LogEntry.objects.filter(action_flag=DELETION).count() == 5


def test_deleting_a_bank_needs_the_right_to_delete_what_it_holds(staff, depot):
    client = staff("view", "delete_bank")
    assert "may not delete these: documents, memory units" in text(client.get(url(depot.bank, "delete")))
    assert client.post(url(depot.bank, "delete"), {"post": "yes"}).status_code == 403


def test_select_all_does_not_reach_past_the_count_that_it_showed(admin_client, depot, monkeypatch):
    monkeypatch.setattr(base, "COUNT_LIMIT", 3)
    response = act(
        admin_client, "memory.memoryunit", "delete_selected", [depot.fact], select_across=1, post="yes"
    )
    assert "Select at most 3 at a time." in text(response)
    assert MemoryUnit.objects.count() == 5


@pytest.mark.parametrize("by", ["document", "memory", "tag"])
def test_forget_shows_counts_and_then_leaves_no_trace(admin_client, depot, by):
    retain("acme", "The depot code is zanzibar.", document_id="zanzibar-note", tags=["depot", "private"])
    drain()
    document = Document.objects.get(external_id="zanzibar-note")
    fact = document.units.get()
    submit(admin_client, url(fact), context="Overheard")
    drain()
    page = url({"document": document, "memory": fact, "tag": depot.bank}[by], "forget")
    choice = {"tags": "private", "tags_match": "any"} if by == "tag" else {}
    before = everything()

    confirmation = text(admin_client.post(page, choice))
    assert "Facts erased 1" in confirmation
    assert "Mental models emptied and rebuilt 1" in confirmation
    assert everything() == before

    assert "Facts erased: 1." in text(admin_client.post(page, {**choice, "post": "yes"}, follow=True))
    assert "zanzibar" not in everything()
    assert logged()[-1].startswith("Forgot")


def test_playground_shows_the_text_for_a_prompt_and_why(admin_client, depot):
    question = {**QUESTION, "max_tokens": 500}
    page = text(admin_client.post(f"{url(depot.bank, 'playground')}?verb=context", question))
    assert "hindsight_memories" in page and SHUTS in page and "It bears on the request." in page


def test_playground_queues_a_retain_explains_recall_and_reflects(admin_client, depot):
    def play(verb, **data):
        return admin_client.post(f"{url(depot.bank, 'playground')}?verb={verb}", data, follow=True)

    assert "The text is queued." in text(play("retain", content="Gate 4 is new.", document_id="note-3"))
    assert not MemoryUnit.objects.filter(text="Gate 4 is new.").exists()
    drain()
    assert Document.objects.get(external_id="note-3").units.count() == 2

    best = recall("acme", QUESTION["query"], budget="low").results[0]
    name = max(best.signals, key=best.signals.get)
    assert f"{name} {best.signals[name]:+.2f}" in text(play("recall", **QUESTION))
    assert SHUTS not in text(play("recall", **QUESTION, tags="billing"))
    assert "Extractive digest" in text(play("reflect", **QUESTION))
    assert "the limit is 10,000" in text(play("recall", **QUESTION | {"query": "a" * 10_001}))
    assert [message.split()[0] for message in logged()] == ["Queued", "Reflected"]


def test_llm_answer_links_its_citations_and_its_tokens_reach_the_overview(server, admin_client):  # noqa: F811
    bank = api.configure_bank("acme", extraction_mode="verbatim", enable_observations=False)
    retain("acme", SHUTS)
    server.script("At six [m1].")
    response = admin_client.post(f"{url(bank, 'playground')}?verb=reflect", QUESTION)
    assert f'At six [<a href="{url(MemoryUnit.objects.get())}"' in response.content.decode()
    assert "100 tokens in, 20 out" in text(response)
    assert "120 Tokens today" in text(admin_client.get(page_url("memory.overview")))


def test_get_changes_nothing(admin_client, depot):
    submit_refresh(depot.model)
    before = everything()
    assert {admin_client.get(page, follow=True).status_code for page in button_urls(depot)} == {200}
    admin_client.get(f"{url(depot.fact, 'delete')}?post=yes")
    admin_client.get(f"{url(depot.bank, 'playground')}?verb=retain&content=Hello")
    assert everything() == before


def test_view_only_user_sees_everything_and_changes_nothing(staff, depot):
    submit_refresh(depot.model)
    MentalModel.objects.update(answered="")
    client, before = staff("view"), everything()
    for page in every_page():
        shown = text(client.get(page))
        assert not any(
            word in shown for word in ("Refresh now", "Refresh all", "Forget…", "Forget by", "Action: ---")
        )

    rows = [depot.bank, depot.document, depot.fact, depot.model, Directive.objects.get()]
    pages = [*button_urls(depot), *map(url, rows), *(url(row, "delete") for row in rows)]
    pages += [f"{url(depot.bank, 'playground')}?verb={verb}" for verb in ("retain", "reflect")]
    pages += [page_url("consolidation.mentalmodel", "add")]
    erasing = {"step": "erase", "tags": "depot"}  # Finding one person needs no more than to view.
    assert {
        client.post(page, {"post": "yes", "content": "Hi.", **QUESTION, **erasing}).status_code
        for page in pages
    } == {403}
    for model in our_models():
        for action in admin.site.get_model_admin(model).actions:
            act(client, model._meta.label_lower, action, model.objects.all(), post="yes")
    assert SHUTS in text(client.post(url(depot.bank, "playground"), QUESTION))
    assert everything() == before


def test_view_only_user_calls_no_hosted_model(staff, depot, settings, monkeypatch):
    settings.HINDSIGHT_EMBEDDING_MODEL = "openai:billed"
    monkeypatch.setattr("memory.admin.kit.search.recall", lambda *args, **kwargs: pytest.fail("It recalled."))
    client = staff("view")
    assert SHUTS in text(client.get(page_url("memory.memoryunit", q="depot shut")))
    assert client.post(f"{url(depot.bank, 'playground')}?verb=recall", QUESTION).status_code == 403
    assert "Playground" not in text(client.get(url(depot.bank)))


def test_pages_keep_to_the_models_that_the_user_may_view(staff, depot):
    assert {staff().get(page).status_code for page in every_page()} == {403}
    assert "Evidence" not in text(staff("view_mentalmodel").get(url(depot.model)))
    assert "Mental models that rest" not in text(staff("view_memoryunit").get(url(depot.fact)))
    overview = text(staff("view_bank").get(page_url("memory.overview")))
    assert not any(word in overview for word in ("Tokens", "Stale", "Backlog"))
