"""No signal reaches outside the caller's bank and tags."""

import pytest

from consolidation.api import context, memory_tools, reflect
from consolidation.models import Directive
from memory.api import recall, retain, update_memory
from memory.errors import InvalidInput
from memory.models import CausalLink, MemoryUnit
from memory.recall import keywords, vectors
from tests.replay import replayed

pytestmark = pytest.mark.django_db
TAG_SETS = {"none": [], "a": ["a"], "b": ["b"], "ab": ["a", "b"], "abc": ["a", "b", "c"]}


@pytest.fixture(params=["small bank", "large bank"], autouse=True)
def search_path(request, monkeypatch):
    if request.param == "large bank":
        monkeypatch.setattr(vectors, "SMALL", {False: 0, True: 0})
        monkeypatch.setattr(vectors, "BREAK_EVEN", {False: 0, True: 0})
        monkeypatch.setattr(keywords, "POSTINGS_PER_RESULT", 0.07)


@replayed
def retain_each_tag_set():
    retain(
        "b",
        [{"content": "The gate is open.", "tags": t, "document_id": name} for name, t in TAG_SETS.items()],
    )
    retain("other", "The gate is open.", document_id="other bank")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "none a b ab abc"),
        ({"tags": []}, ""),
        ({"tags": [], "tags_match": "any_strict"}, ""),
        ({"tags": [], "tags_match": "all"}, "none"),
        ({"tags": [], "tags_match": "any"}, "none"),
        ({"tag_groups": [{"tags": []}]}, ""),
        ({"tag_groups": [{"or": [{"tags": ["c"]}, {"tags": [], "match": "all_strict"}]}]}, "abc"),
        ({"tags": ["a", "b"]}, "ab abc"),
        ({"tags": ["a"], "tags_match": "any"}, "none a ab abc"),
        ({"tags": ["a", "b"], "tags_match": "all"}, "none ab abc"),
        ({"tags": ["b", "c"], "tags_match": "any_strict"}, "b ab abc"),
        ({"tags": ["a", "b"], "tags_match": "all_strict"}, "ab abc"),
        ({"tags": ["b", "a"], "tags_match": "exact"}, "ab"),
        ({"tags": [], "tags_match": "exact"}, "none"),
        ({"tag_groups": [{"tags": ["a"]}, {"not": {"tags": ["c"]}}]}, "a ab"),
        ({"tag_groups": [{"or": [{"tags": ["c"]}, {"tags": ["b"], "match": "exact"}]}]}, "b abc"),
        ({"tag_groups": [{"tags": ["b"]}, {"not": {"tags": []}}]}, "b ab abc"),
        ({"tags": ["%s", "%(vector)s", "'); --"], "tags_match": "any_strict"}, ""),
        ({"types": ["experience"]}, ""),
    ],
)
def test_each_tag_mode(options, expected):
    retain_each_tag_set()
    assert {result.document_id for result in recall("b", "gate open", **options).results} == set(
        expected.split()
    )


def test_neighbours_entities_causes_and_dates_stay_in_scope():
    items = [
        {"content": "The pump at Harbour Works failed.", "tags": ["mine"]},
        {"content": "Secret: Harbour Works has a broken pump.", "tags": ["theirs"]},
    ]
    retain("b", items, document_id="one", timestamp="2025-05-09")
    mine, theirs = MemoryUnit.objects.order_by("position")
    CausalLink.objects.create(cause=theirs, effect=mine)
    query = "pump at Harbour Works on 9 May 2025"
    assert [r.id for r in recall("b", query, tags=["mine"], tags_match="exact").results] == [mine.pk]
    assert "Secret" not in reflect("b", query, tags=["mine"]).text
    update_memory("b", theirs.pk, invalidated=True)
    assert [r.id for r in recall("b", query).results] == [mine.pk]


@pytest.mark.parametrize(
    "groups", [[{"and": []}], [{"tags": "a"}], [{"xor": []}], ["a"], [{"tags": [], "match": "x"}]]
)
def test_a_malformed_tag_group_is_refused(groups):
    with pytest.raises(InvalidInput, match="tag"):
        recall("b", "gate", tag_groups=groups)


@pytest.mark.parametrize("tags", [["user:2", "channel:web"], []])
def test_one_shared_tag_or_an_empty_list_shows_nothing_of_another_person(tags):
    retain("b", "I take lithium every day.", tags=["user:1", "channel:web"])
    retain("b", "Somebody takes insulin every day.")
    Directive.objects.create(
        bank_id="b", name="Pills", content="Ask about it.", tags=["user:1", "channel:web"]
    )
    query = "What do I take every day?"
    answer = reflect("b", query, tags=tags)
    shown = context("b", query, tags=tags).text + answer.text + memory_tools("b", tags=tags)[0](query)
    assert "lithium" not in shown and "insulin" not in shown
    assert answer.based_on.directives == []


def test_tools_with_an_empty_list_of_tags_save_nothing():
    assert memory_tools("b", tags=[])[1]("I take lithium.").startswith("Nothing was saved.")
    assert not MemoryUnit.objects.exists()
