"""What consolidation makes of paraphrases and replacements."""

import re
from itertools import permutations

import pytest
from django.core.management import CommandError, call_command

from consolidation.api import reconsolidate
from consolidation.changes.pairing import PAIRS_PER_STATEMENT
from memory.api import configure_bank, forget, recall, retain, undo_supersession, update_memory
from memory.conf import Conf, conf
from memory.models import ObservationHistory, Supersession
from memory.recall import closest
from memory.testing import EMBEDDING_MODEL, drain, scripted_llm
from tests.changes.conftest import ScriptedJudge
from tests.changes.helpers import BERLIN, OSLO, PORTO, PRO, STARTER, WHERE, links, ranked, say
from tests.core.helpers import breaches, facts, observations, operations, texts

pytestmark = pytest.mark.django_db
HOME = "Ana's home is in Porto."


def learn(*dated, one_by_one=True):
    for text, month in dated:
        say(text, month, document_id=f"note-{month}")
        if one_by_one:
            drain(raise_errors=True)
    drain(raise_errors=True)
    assert breaches() == {}


def beliefs():
    return {o.text: (o.proof_count, list(dict.fromkeys(texts(o.history)))) for o in observations()}


@pytest.mark.parametrize("one_by_one", [False, True])
def test_paraphrases_make_one_observation_that_names_its_sources(scripted_model, one_by_one):
    learn((PORTO, 1), (HOME, 2), (HOME, 3), ("Ana resides in the city of Porto.", 4), one_by_one=one_by_one)
    [hit] = recall("b", WHERE, types=["observation"]).results
    assert (hit.text, hit.source_document_ids) == (PORTO, ["note-4", "note-3", "note-2", "note-1"])
    assert set(hit.source_fact_ids) == {fact.pk for fact in facts()}


def test_the_judge_is_asked_about_a_fixed_number_of_pairs(scripted_model, monkeypatch):
    asked, judge_pair = [], ScriptedJudge.judge_pair
    monkeypatch.setattr(ScriptedJudge, "judge_pair", lambda *pair: asked.append(pair) or judge_pair(*pair))
    kinds = ["green", "black", "herbal", "iced", "strong", "sweet"]
    learn(*((f"Ana likes {kind} tea.", month) for month, kind in enumerate(kinds, 1)), one_by_one=False)
    assert sum("sweet" in later for *_, later in asked) == PAIRS_PER_STATEMENT


def test_speakers_and_tags_keep_paraphrases_apart(scripted_model):
    retain("b", [{"role": "user", "name": name, "content": "I live in Porto."} for name in ("Ana", "Ben")])
    say(PORTO, 1, tags=["x"])
    say(HOME, 2, tags=["y"])
    learn()
    assert (beliefs(), links()) == ({}, [])


@pytest.mark.parametrize(("second_speaker", "linked"), [("Ana", 1), ("Ben", 0)])
def test_you_is_someone_else_to_another_speaker(scripted_model, second_speaker, linked):
    retain("b", "Ana: Your desk is in Porto.", timestamp="2025-01-10")
    retain("b", f"{second_speaker}: Your desk is now in Berlin.", timestamp="2025-06-10")
    learn()
    assert len(links()) == linked


def test_a_note_is_compared_only_with_what_stands_under_its_own_heading(scripted_model):
    notes = [
        ("Ada Quill", "Lives in Porto."),
        ("Bo Marsh", "Lives in Berlin."),
        ("Cy Roe", "Lives in Porto."),
        ("Ada Quill", "Moved to Oslo."),
    ]
    for month, (name, text) in enumerate(notes, 1):
        retain("b", f"# Staff\n\n## {name}\n\n{text}", timestamp=f"2025-{month:02}-10")
    learn()
    assert links() == [("Staff > Ada Quill: Lives in Porto.", "Staff > Ada Quill: Moved to Oslo.", "model")]
    assert (beliefs(), ranked("Where does Bo Marsh live?")[0]) == ({}, "Staff > Bo Marsh: Lives in Berlin.")


@pytest.mark.parametrize("one_by_one", [False, True])
def test_a_replacement_updates_the_observation_and_writes_history(scripted_model, one_by_one):
    learn((PORTO, 1), (HOME, 2), (BERLIN, 6), (OSLO, 9), one_by_one=one_by_one)
    assert links() == [(PORTO, BERLIN, "model"), (HOME, BERLIN, "model"), (BERLIN, OSLO, "model")]
    assert (ranked(WHERE)[0], ranked(WHERE, as_of="2025-07-01")[0], facts().count()) == (OSLO, BERLIN, 4)
    if one_by_one:
        assert beliefs() == {OSLO: (1, [PORTO, BERLIN])}
        assert ranked("Oslo", types=["observation"]) == [OSLO]


def test_a_large_scope_is_searched_by_the_index_with_the_same_outcome(scripted_model, monkeypatch):
    monkeypatch.setattr(closest, "MAX_HELD", 0)
    say("Ana lives in Rome.", 1, tags=["other"])
    learn((PORTO, 1), (HOME, 2), (BERLIN, 6), (OSLO, 9))
    assert links() == [(PORTO, BERLIN, "model"), (HOME, BERLIN, "model"), (BERLIN, OSLO, "model")]


def test_repeats_and_their_replacement_may_arrive_together(scripted_model):
    learn((PORTO, 1), (PORTO, 2), (BERLIN, 6), (BERLIN, 7), one_by_one=False)
    assert beliefs() == {BERLIN: (2, [PORTO])}


@pytest.mark.parametrize("arrivals", list(permutations([(PORTO, 1), (BERLIN, 6), (OSLO, 9)])))
def test_the_order_of_arrival_does_not_matter(scripted_model, arrivals):
    learn(*arrivals)
    months = [(hit.text, hit.superseded_at and hit.superseded_at.month) for hit in recall("b", WHERE).results]
    assert months == [(OSLO, None), (BERLIN, 9), (PORTO, 6)]


def test_a_value_that_comes_back_is_current_again(scripted_model):
    learn((PORTO, 1), (PORTO, 2), (BERLIN, 6), (PORTO, 9))
    best = recall("b", WHERE).results[0]
    assert (best.text, best.superseded_at, beliefs()) == (PORTO, None, {PORTO: (1, [PORTO, BERLIN])})


def test_forgetting_a_replaced_fact_erases_it_from_the_history(scripted_model):
    learn((PORTO, 1), (PORTO, 2), (BERLIN, 6))
    assert forget("b", document_ids=["note-1", "note-2"]).observations == 1
    learn()
    assert not ObservationHistory.objects.exists()


@pytest.mark.parametrize("undo", ["edit", "person"])
def test_an_undone_replacement_brings_the_old_observation_back(scripted_model, undo):
    learn((PORTO, 1), (PORTO, 2), (BERLIN, 6))
    if undo == "edit":
        update_memory("b", facts().get(text=BERLIN).pk, text="Ben moved to Berlin.")
    else:
        undo_supersession("b", facts(text=PORTO).first().pk)
    reconsolidate("b")
    learn()
    assert (links(), beliefs(), ranked(WHERE)[0]) == ([], {PORTO: (2, [])}, PORTO)


def test_a_fact_that_is_edited_while_it_is_judged_is_not_linked(scripted_model, monkeypatch):
    learn((PORTO, 1))
    judge_pair = ScriptedJudge.judge_pair

    def edit_first(*arguments):
        if old := facts(text=PORTO).first():
            update_memory("b", old.pk, text="The kiln is hot.")
        return judge_pair(*arguments)

    monkeypatch.setattr(ScriptedJudge, "judge_pair", edit_first)
    learn((BERLIN, 6))
    assert links() == []


def test_without_the_model_repeats_merge_and_the_rest_is_judged_once_it_can_be_had(
    scripted_model, settings, tmp_path
):
    working, settings.HINDSIGHT_NLI_MODEL = settings.HINDSIGHT_NLI_MODEL, str(tmp_path)
    settings.HINDSIGHT_CONSOLIDATION_ROUND_SIZE = 2
    learn((PORTO, 1), (PORTO, 2), (BERLIN, 6))
    assert (links(), beliefs()) == ([], {PORTO: (2, [])})
    assert (
        f"{tmp_path} has no" in operations("consolidation").latest("finished_at").result["local_model_error"]
    )
    settings.HINDSIGHT_NLI_MODEL = "off"
    with pytest.raises(CommandError, match="HINDSIGHT_NLI_MODEL"):
        call_command("hindsight_consolidate", "b", "--again")
    settings.HINDSIGHT_NLI_MODEL = working
    learn()
    assert (beliefs(), drain()) == ({BERLIN: (1, [PORTO])}, 0)


def test_links_of_the_old_rules_are_judged_again_and_others_stay(scripted_model, settings):
    working, settings.HINDSIGHT_NLI_MODEL = settings.HINDSIGHT_NLI_MODEL, "off"
    porto, berlin, tea, cake, van, bus = (
        say(text, month)
        for month, text in enumerate(
            [PORTO, BERLIN, "Ana likes tea.", "Ana likes cake.", "A van.", "A bus."], 1
        )
    )
    say(STARTER, 1, key="plan"), say(PRO, 8, key="plan")
    for old, new, decider in [(porto, berlin, "model"), (tea, cake, "model"), (van, bus, "person")]:
        Supersession.objects.create(old=old, new=new, decided_by=decider)
    learn()
    assert len(links()) == 4
    settings.HINDSIGHT_NLI_MODEL = working
    learn()
    assert links() == [(PORTO, BERLIN, "model"), (STARTER, PRO, "key"), ("A van.", "A bus.", "person")]
    assert porto.successor_links.get().confidence == 0.99


def test_the_test_embedder_brings_no_download_unless_the_model_is_named(settings):
    del settings.HINDSIGHT_NLI_MODEL
    assert not conf.uses_local_model
    settings.HINDSIGHT_EMBEDDING_MODEL = "english"
    assert conf.uses_local_model
    settings.HINDSIGHT_EMBEDDING_MODEL, settings.HINDSIGHT_NLI_MODEL = EMBEDDING_MODEL, Conf.NLI_MODEL
    assert conf.uses_local_model


def judging(*verdicts):
    """An LLM that plans nothing, and gives these verdicts on the pairs whose later statement is about Berlin."""

    def reply(request):
        pairs = re.findall(r'"pair":"(\d+)","earlier":"[^"]*Porto[^"]*","later":"[^"]*Berlin', str(request))
        return {
            "creates": [],
            "verdicts": [{"pair": pair, **verdict} for pair in pairs for verdict in verdicts],
        }

    return scripted_llm(reply)


@pytest.mark.parametrize(
    ("verdict", "linked"),
    [
        ({"verdict": "replaces", "sure": True}, [(PORTO, BERLIN, "llm")]),
        ({"verdict": "replaces", "sure": False}, []),
        ({"verdict": "nonsense"}, []),
    ],
)
def test_the_llm_judges_alone_if_the_local_model_is_off(real_embeddings, verdict, linked):
    say(PORTO, 1), say(BERLIN, 6)
    with judging(verdict):
        learn()
    assert (links(), facts().backlog().count()) == (linked, 0)


@pytest.mark.parametrize(
    ("later", "verdict", "deciders", "asked"),
    [
        (BERLIN, "both hold", ["model"], False),
        ("Ana is maybe in Berlin now.", "replaces", ["llm"], True),
        ("Ana is hardly in Berlin now.", "replaces", [], False),
        ("Ben lives in Berlin.", "replaces", [], False),
    ],
)
def test_an_llm_only_settles_the_local_models_doubts(scripted_model, later, verdict, deciders, asked):
    say(PORTO, 1), say(later, 6)
    with judging({"verdict": verdict, "sure": True}) as requests:
        learn()
    assert links() == [(PORTO, later, decider) for decider in deciders]
    assert any('"earlier"' in request.messages[1]["content"] for request in requests) == asked


@pytest.mark.parametrize("left_out", [PORTO, BERLIN])
def test_a_change_is_found_in_a_sentence_that_the_llms_facts_leave_out(scripted_model, monkeypatch, left_out):
    configure_bank("b", extraction_mode="custom")  # In which nothing is quoted for the model.
    if left_out == BERLIN:  # As in a large scope.
        monkeypatch.setattr(closest, "MAX_HELD", 0)
    for month, (town, other) in enumerate([(PORTO, "The kiln is new."), (BERLIN, "Owls hunt at dusk.")], 1):
        with scripted_llm({"facts": [other] if town == left_out else [other, town], "creates": []}):
            retain("b", f"{other} {town}", timestamp=f"2025-0{month}-01")
            learn()
    [old] = [result for result in recall("b", "Where does Ana live?").results if result.outdated]
    assert [old.text[part.start : part.end] for part in old.outdated] == [PORTO] and len(links()) == 1


def test_an_llm_that_finds_the_change_in_no_part_of_the_statement_makes_no_link(real_embeddings):
    say("Ana lives in Porto and keeps bees.", 1), say(BERLIN, 6)
    with scripted_llm(
        {"verdicts": [{"pair": 1, "verdict": "replaces", "sure": True}]}, {"verdicts": [], "creates": []}
    ):
        learn()
    assert links() == []


def test_undoing_the_link_of_an_llms_fact_undoes_its_passages(scripted_model):
    drawn = {PORTO: "Ana is living in old Porto.", BERLIN: "Ana has moved house to Berlin."}
    for month, town in enumerate(drawn, 1):
        with scripted_llm({"facts": [drawn[town]], "creates": []}):
            retain("b", town, timestamp=f"2025-0{month}-01")
            learn()
    assert set(links()) == {(*drawn, "model"), (*drawn.values(), "model")}
    new, old = recall("b", "Where does Ana live?").results
    assert old.superseded_by == new.id
    undo_supersession("b", old.id)
    assert not any(result.superseded_by for result in recall("b", "Where does Ana live?").results)


def test_the_real_model_tells_changes_from_additions_and_paraphrases(real_model):
    before = ["I live in Porto.", "I have a dog.", "I work as a nurse.", "I'm allergic to peanuts."]
    after = ["Hi! I moved to Berlin last week.", "I have a cat.", "I'm a nurse.", "I'm allergic to eggs."]
    learn(*((f"User: {text}", n) for n, text in enumerate([*before, *after], 1)))
    assert links() == [(f"User: {before[0]}", f"User: {after[0]}", "model")]
    assert beliefs() == {"User: I work as a nurse.": (2, [])}
    assert ranked("Where does the user live?")[0] == f"User: {after[0]}"
