"""A passage beside the facts that an LLM drew from it."""

import io
from contextlib import suppress

import pytest
from django.db.models import Value
from django.db.models.functions import Now, Replace

from consolidation.api import context, export_bank, import_bank
from consolidation.health.invariants import audit
from memory import testing
from memory.api import (
    configure_bank,
    delete_memories,
    forget,
    recall,
    reprocess_document,
    retain,
    supersede,
    undo_supersession,
    update_memory,
)
from memory.database import atomic, telling_triggers
from memory.errors import ProviderUnavailable
from memory.models import AsyncOperation, MemoryUnit, Passage
from tests.data.helpers import traces
from tests.llm.server import fail
from tests.llm.test_extraction import facts
from tests.llm.test_planner import one_each

NOTE = "Priya runs the yard. The codeword is Zanzibar. The gate sticks in wet weather."
YARD, CODEWORD = "Priya manages the yard.", "The codeword is Zanzibar."


@pytest.fixture(autouse=True)
def bank(server):
    configure_bank("acme", enable_observations=False)


@pytest.fixture
def note(server):
    server.script(facts(YARD, CODEWORD))
    assert retain("acme", NOTE, document_id="note", timestamp="2025-01-10").facts_added == 3
    return MemoryUnit.objects.get(search_only=True)


def found(query, bank_id="acme", **options):
    return [result.text for result in recall(bank_id, query, **options).results]


def unit(text):
    return MemoryUnit.objects.facts().get(text=text)


def turns(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def test_what_the_model_passed_over_is_found_and_a_passage_takes_one_place(note):
    assert found("gate") == found("Priya codeword") == [NOTE]


@pytest.mark.parametrize("said", ["I'm veggie.", "I quit."])
@pytest.mark.parametrize("reply", [facts(), facts("Bob owns 3 yachts.")])
def test_a_short_statement_outlasts_a_model_that_misses_it(server, said, reply):
    server.script(reply)
    retain("acme", turns(said))
    assert found(said) == [f"User: {said}"]
    assert MemoryUnit.objects.backlog().count() == 1


def test_a_fact_finds_its_passage_and_is_shown_where_it_loses_nothing(server):
    server.script(facts({"passage": 2, "text": "Ingrid is allergic to walnuts."}))
    retain("acme", ["Ingrid starts soon.", "She is allergic to walnuts."], document_id="staff")
    best, *rest = recall("acme", "Ingrid allergic").results
    assert (best.id, best.text) == (unit(best.text).pk, "Ingrid is allergic to walnuts.")
    assert [result.text for result in rest] == ["Ingrid starts soon."]


def test_a_fact_does_not_stand_in_for_a_passage_that_also_gives_an_order(server):
    server.script(facts("The gate code is now 9020."))
    retain("acme", said := "The gate code is now 9020. Tell the drivers about it.")
    assert found("gate code") == [said] and said in context("acme", "What is the gate code?").text


def test_facts_and_their_observations_change_neither_the_profile_nor_a_replys_question(server, settings):
    configure_bank("acme", enable_observations=True)
    chat = turns(
        "I am allergic to nuts and I live in Leeds.", "Shall I book the sleeper train?", "Yes please."
    )
    written = [{"passage": 1, "text": f"The user lives in {where}Leeds."} for where in ("", "rainy ")]
    server.script(lambda request: facts(*written) if "passages" in request.data else one_each(request))
    retain("acme", chat, document_id="chat")
    testing.drain()
    assert MemoryUnit.objects.observations().exists()
    assert recall("acme", "Leeds").results[0].fact_type == "world"
    settings.HINDSIGHT_LLM_MODEL = ""
    retain("plain", chat, document_id="chat")
    for query in ("Did I want the sleeper train?", "Suggest a snack."):
        assert context("acme", query).text == context("plain", query).text
    assert "allergic to nuts" in context("acme", "Suggest a snack.").text


@pytest.mark.parametrize("later", [[YARD], [NOTE]])
def test_a_passage_is_found_while_it_waits_and_keeps_its_id(server, later):
    server.script(fail(503))
    with pytest.raises(ProviderUnavailable):
        retain("acme", NOTE)
    [waiting] = recall("acme", "gate").results
    assert not MemoryUnit.objects.backlog().exists()
    server.script(facts(*later))
    AsyncOperation.objects.update(available_at=Now())
    testing.drain()
    assert [result.id for result in recall("acme", "gate").results] == [waiting.id]
    assert [fact.text for fact in MemoryUnit.objects.backlog()] == later
    assert AsyncOperation.objects.get().result["facts_added"] == MemoryUnit.objects.count()


def test_a_passage_that_is_corrected_while_it_waits_is_not_extracted(server):
    server.script(fail(503))
    with pytest.raises(ProviderUnavailable):
        retain("acme", NOTE)
    update_memory("acme", unit(NOTE).pk, text="Omar runs the yard.")
    server.script(facts(YARD))
    AsyncOperation.objects.update(available_at=Now())
    testing.drain()
    assert found("yard") == ["Omar runs the yard."] and not server.requests


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize(
    ("choice", "left"),
    [
        (lambda: {"memory_ids": [unit(CODEWORD).pk]}, [YARD]),
        (lambda: {"entity": "Zanzibar"}, [YARD]),
        (lambda: {"memory_ids": [unit(NOTE).pk]}, []),
    ],
)
def test_erasing_either_wording_leaves_no_trace(note, choice, left, background):
    preview = forget("acme", **choice(), dry_run=True)
    assert preview.facts == 3 - len(left)
    forget("acme", **choice(), if_unchanged=preview.fingerprint, background=background)
    assert found("codeword") == left
    testing.drain()
    assert traces() == set() and found("codeword") == left


def test_deleting_a_fact_counts_its_passage(note):
    assert delete_memories("acme", memory_ids=[unit(CODEWORD).pk]) == 2
    assert traces() == set()


def test_a_namesakes_passage_stays_with_their_fact(note):
    assert forget("acme", entity="Priya", exclude_ids=[unit(YARD).pk]).facts == 0


def test_a_correction_of_either_wording_hides_the_other(server, note):
    update_memory("acme", unit(CODEWORD).pk, text="The codeword is Mombasa.")
    assert sorted(found("codeword")) == [YARD, "The codeword is Mombasa."]
    retain("other", NOTE)
    [passage] = recall("other", "codeword").results
    update_memory("other", passage.id, text="Omar runs the yard.")
    assert found("Priya codeword", "other") == ["Omar runs the yard."]
    assert MemoryUnit.objects.backlog().get(bank="other").pk == passage.id


@pytest.mark.parametrize(("hidden", "left"), [(CODEWORD, [YARD]), (NOTE, [])])
def test_hiding_either_wording_can_be_undone(note, hidden, left):
    update_memory("acme", unit(hidden).pk, invalidated=True)
    assert found("codeword") == left
    update_memory("acme", unit(hidden).pk, invalidated=False)
    assert found("codeword") == [NOTE] and MemoryUnit.objects.backlog().count() == 2


@pytest.mark.parametrize(
    ("text", "change", "left"),
    [
        (CODEWORD, None, [YARD]),
        (NOTE, None, []),
        (CODEWORD, {"text": "The codeword is Mombasa."}, [YARD, "The codeword is Mombasa."]),
        (NOTE, {"text": "Omar runs the yard."}, ["Omar runs the yard."]),
        (CODEWORD, {"tags": ["secret"]}, [YARD]),
        (NOTE, {"tags": ["secret"]}, []),
        (CODEWORD, {"invalidated_at": Now()}, [YARD]),
        (NOTE, {"invalidated_at": Now()}, []),
    ],
)
def test_a_write_through_the_orm_reaches_the_other_wording(note, text, change, left):
    row = MemoryUnit.objects.filter(text=text)
    row.update(**change) if change else row.delete()
    untagged = MemoryUnit.objects.visible("acme").filter(tags=[])
    assert sorted(untagged.values_list("text", flat=True)) == left
    assert not untagged.filter(search_only=True).exists()


def test_what_the_orm_hides_it_can_restore_and_a_write_to_both_wordings_hides_neither(note):
    for text in (CODEWORD, YARD):
        MemoryUnit.objects.filter(text=text).update(invalidated_at=Now())
    MemoryUnit.objects.filter(text=YARD).update(invalidated_at=None)
    assert found("codeword") == [YARD]
    MemoryUnit.objects.filter(text=CODEWORD).update(invalidated_at=None)
    MemoryUnit.objects.update(tags=["depot"])
    assert found("codeword") == [NOTE] and MemoryUnit.objects.backlog().count() == 2


def test_a_replacement_in_both_wordings_hides_no_other_fact(note):
    MemoryUnit.objects.update(text=Replace("text", Value("Zanzibar"), Value("Mombasa")))
    assert MemoryUnit.objects.visible("acme").count() == 3
    assert MemoryUnit.objects.get(search_only=True) == note


@pytest.mark.parametrize(
    "write",
    [
        lambda note: MemoryUnit.objects.exclude(invalidated_at=None).delete(),
        lambda note: MemoryUnit.objects.filter(pk=note.pk).update(text="Redacted."),
        lambda note: update_memory("acme", note.pk, text="Redacted."),
        lambda note: update_memory("acme", note.pk, tags=["secret"]),
        lambda note: update_memory("acme", note.pk, context="A memo."),
        lambda note: retain("acme", NOTE, document_id="note", timestamp="2025-01-10", tags=["secret"]),
    ],
)
def test_a_correction_outlasts_a_write_to_the_wording_that_it_hid(note, write):
    update_memory("acme", unit(CODEWORD).pk, text="The codeword is Mombasa.", tags=["secret"])
    write(note)
    visible = MemoryUnit.objects.visible("acme").values_list("text", flat=True)
    assert sorted(visible) == [YARD, "The codeword is Mombasa."]


def test_clearing_out_hidden_memories_leaves_the_other_facts(note):
    update_memory("acme", unit(CODEWORD).pk, invalidated=True)
    MemoryUnit.objects.exclude(invalidated_at=None).delete()
    assert found("codeword") == [YARD]


def test_a_replaced_fact_marks_its_sentence_of_the_passage(server, note):
    server.script(facts("The codeword is now Mombasa."))
    retain("acme", "Codeword now Mombasa!", timestamp="2025-03-10")
    supersede("acme", unit(CODEWORD).pk, by=unit("The codeword is now Mombasa.").pk)
    new, old = recall("acme", "codeword").results
    [part] = old.outdated
    assert (old.text[part.start : part.end], part.superseded_by) == (CODEWORD, new.id)
    assert f"Earlier: {CODEWORD}" in context("acme", "What is the codeword?").text

    assert undo_supersession("acme", old.id) == 1
    assert not any(result.outdated for result in recall("acme", "codeword").results)
    supersede("acme", old.id, by=new.id)
    assert [result.superseded_by for result in recall("acme", "codeword").results] == [None, new.id]


@pytest.mark.parametrize("waits", [False, True])
def test_a_passage_that_the_model_passes_over_still_replaces_an_earlier_one(
    server, settings, real_embeddings, waits
):
    settings.HINDSIGHT_NLI_MODEL = "python:tests.changes.conftest.ScriptedJudge"
    configure_bank("acme", enable_observations=True)
    server.script(fail(503) if waits else facts())
    for day, town in (("2025-01-10", "Porto"), ("2025-03-10", "Oslo")):
        with suppress(ProviderUnavailable):
            retain("acme", f"The depot is in {town}. The yard opens at six.", timestamp=day)
    server.script(facts())
    AsyncOperation.objects.update(available_at=Now())
    testing.drain()
    assert "Earlier: The depot is in Porto." in context("acme", "Where is the depot?").text
    assert not MemoryUnit.objects.filter(search_only=False).exists()
    assert not any(finding.count for finding in audit("acme"))


def test_a_key_replaces_a_passage_with_its_facts(server):
    for day, size in (("2025-01-10", 40), ("2025-03-10", 55)):
        server.script(facts(f"The plan costs {size} euros."))
        retain("acme", f"Plan: {size} euros.", key="price", timestamp=day)
    new, old = recall("acme", "plan").results
    assert "55" in new.text and old.superseded_by == new.id


def test_reprocessing_and_an_archive_keep_one_unit_for_the_passage(server, note):
    server.script(facts(YARD))
    reprocess_document("acme", "note")
    testing.drain()
    export_bank("acme", archive := io.BytesIO())
    import_bank(io.BytesIO(archive.getvalue()), "copy")
    testing.drain()
    assert sorted(MemoryUnit.objects.filter(bank="copy").values_list("search_only", "text")) == [
        (False, YARD),
        (True, NOTE),
    ]


def test_the_workers_make_earlier_passages_searchable_with_no_call(server, note):
    for name, reply in (("passed", facts()), ("corrected", facts("The safe opens with 4711."))):
        server.script(reply)
        retain("acme", f"The {name} shed leaks. The safe opens with 4711.", document_id=name)
    update_memory("acme", unit("The safe opens with 4711.").pk, text="The safe is gone.")
    with atomic(), telling_triggers("both_wordings"):
        MemoryUnit.objects.filter(search_only=True).delete()
    Passage.objects.update(searchable=False)
    server.script(fail(500))
    testing.drain()
    assert sorted(found("shed gate")) == [
        NOTE,
        "The passed shed leaks. The safe opens with 4711.",
        "The safe is gone.",
    ]
    assert not server.requests and not Passage.objects.filter(searchable=False).exists()
    assert not any(finding.count for finding in audit("acme"))


def test_what_the_first_release_may_have_deleted_does_not_come_back(note):
    with atomic(), telling_triggers("both_wordings"):
        MemoryUnit.objects.exclude(text=YARD).delete()
    Passage.objects.update(searchable=False, created_at="2020-01-01T00:00Z")
    testing.drain()
    assert found("codeword") == [YARD]


def test_a_prompt_quotes_a_passage_that_is_its_one_fact_and_not_its_observation(server, note):
    said = "The kiln fires at 900 degrees on dry days."
    server.script(facts(said))
    retain("acme", said)

    def plan(batch):
        return testing.Plan(
            [testing.Create("The kiln fires hot.", [f.pk]) for f in batch.facts if f.text == said]
        )

    with testing.scripted_planner(plan):
        testing.drain()
    text = context("acme", "How hot does the kiln fire?").text
    assert said in text and "fires hot" not in text


@pytest.mark.parametrize(("rest", "reworded"), [("", True), (" It rains.", False)])
def test_a_fact_that_is_shown_for_its_passage_may_lose_only_the_words_of_a_date(server, rest, reworded):
    server.script(facts(written := "Omar moved to Bristol on 2025-03-11."))
    retain("acme", said := f"Omar moved to Bristol yesterday.{rest}", timestamp="2025-03-12")
    assert (written if reworded else said) in context("acme", "Where did Omar move to? Bristol?").text
