"""What must hold once a bank is too large to scan."""

import random
from datetime import timedelta
from functools import partial
from itertools import product

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory.api import recall, retain
from memory.errors import Misconfigured
from memory.inputs.scope import TAG_MODES, Scope
from memory.models import Bank, MemoryUnit
from memory.recall import copies, corpus, keywords, rerank, vectors
from memory.recall.closest import related
from memory.recall.corpus import Corpus, rows
from memory.testing import HashEmbedder
from tests.replay import replayed

pytestmark = [pytest.mark.slow, pytest.mark.django_db]
scored = []


def fill(count):
    words = np.random.default_rng(0).integers(0, 60, (count, 4))
    retain("big", [" ".join(["yard", *(f"w{n}x" for n in row)]) for row in words], document_id="bulk")


def brute_force(units, vector):
    units = list(units)
    order = np.argsort(-HashEmbedder().embed([unit.text for unit in units]) @ vector)
    return [units[number].text for number in order[:10]]


def test_narrow_scopes_and_the_index_agree_with_brute_force(monkeypatch):
    monkeypatch.setitem(vectors.SMALL, False, 800)
    fill(1000)
    retain("big", [f"faraway {'z' * n} topic" for n in range(2, 14)], tags=["rare"])
    retain("small", [f"tiny {'q' * n} bank" for n in range(2, 14)])
    [vector] = HashEmbedder().embed(["yard w1x w2x"])

    def agreement(bank, scope):
        found = vectors.nearest(Corpus({bank: scope}), vector, 10)
        expected = brute_force(MemoryUnit.objects.visible(bank, scope), vector)
        return sum(unit.text in expected for unit in MemoryUnit.objects.filter(pk__in=found))

    rare = Scope(["rare"], "any_strict")
    with CaptureQueriesContext(connection) as queries:
        assert agreement("big", Scope()) >= 9
    [indexed] = [query["sql"] for query in queries if "::halfvec(384)" in query["sql"]]
    assert agreement("big", rare) == agreement("small", Scope()) == 10
    assert len(recall("big", "yard", limit=400, max_tokens=10**6).results) == 400
    assert rows("SHOW enable_sort") == [("on",)]

    # Even if the index is chosen for such a scope, and gives up.
    monkeypatch.setattr(vectors, "worth_the_index", lambda _: True)
    rows("SELECT set_config('hnsw.max_scan_tuples', '100', true), set_config('enable_sort', 'off', true)")
    assert agreement("big", rare) == 10
    assert "hindsight_hnsw" in str(rows(f"EXPLAIN {indexed}".replace("%", "%%")))


@pytest.mark.parametrize("small", [10**6, 0], ids=["read once", "searched by indexes"])
def test_a_scope_that_is_read_by_its_tag_sets_holds_what_its_condition_does(monkeypatch, small):
    monkeypatch.setattr(corpus, "COUNTED_TAG_SETS", 30)
    monkeypatch.setattr(vectors, "SMALL", {False: small, True: small})
    dice = random.Random(0)
    retain("b", [f"I saw Ada in yard {n}." for n in range(60)], timestamp="2025-03-01")
    retain("other", "I saw Ada in the yard.", tags=["a"])
    for pk in MemoryUnit.objects.filter(bank="b").values_list("pk", flat=True):
        # A host's own write may leave tags unsorted or doubled.
        tags = dice.choices("abc", k=dice.randrange(4))
        MemoryUnit.objects.filter(pk=pk).update(tags=tags, metadata={"even": pk.int % 2 == 0})
    MemoryUnit.objects.filter(text__contains="7").update(invalidated_at=timezone.now())
    for match, tags, metadata in product(TAG_MODES, ([], ["a"], ["b", "a"], ["z"]), (None, {"even": True})):
        scope = Scope.parse(tags, match)
        visible = MemoryUnit.objects.visible("b", scope).filter(metadata__contains=metadata or {})
        expected = set(visible.values_list("pk", flat=True))
        units = Corpus({"b": scope}, metadata=metadata).units
        assert "tag_set_key" in units
        assert {pk for (pk,) in rows(f"SELECT id FROM {units}")} == expected
        asked = {"tags": tags, "tags_match": match, "metadata": metadata, "limit": 100}
        found = recall("b", "Was Ada in the yard in March 2025?", **asked).results
        assert {result.id for result in found} == expected


def test_readings_that_repeat_are_searched_in_one_pass_and_the_latest_comes_first(monkeypatch):
    monkeypatch.setattr(copies, "WIDE_LIMIT", 50)
    items = readings([f"The tank holds {litres} litres." for litres in range(10, 19)], 300)
    retain("b", items, key="tank")
    with CaptureQueriesContext(connection) as queries:
        found = recall("b", "How much is in the tank?").results
    assert (found[0].text, found[0].superseded_by) == (items[-1]["content"], None)
    assert len({result.text for result in found[:9]}) == 9
    assert sum("WITH ORDINALITY" in query["sql"] for query in queries) == 2  # By meaning, and by words.


def readings(texts, count, **fields):
    start = timezone.now() - timedelta(days=30)
    return [
        {"content": texts[hour % len(texts)], "timestamp": start + timedelta(hours=hour), **fields}
        for hour in range(count)
    ]


def test_a_reading_is_found_by_its_context_among_later_copies_of_its_text():
    retain("b", "The door is open.", context="garage", key="garage", timestamp="2020-01-01")
    retain("b", readings(["The door is open.", "The door is shut."], 300, context="porch"), key="porch")
    first = recall("b", "Is the garage door open?").results[0]
    assert (first.text, first.context, first.superseded_by) == ("The door is open.", "garage", None)
    first = recall("b", "Is the porch door shut?").results[0]
    assert (first.text, first.context, first.superseded_by) == ("The door is shut.", "porch", None)


def test_the_latest_reading_comes_first_when_each_has_a_context_of_its_own():
    items = readings([f"The tank holds {litres} litres." for litres in range(10, 19)], 300)
    retain("b", [item | {"context": f"round {n}"} for n, item in enumerate(items)], key="tank")
    first = recall("b", "How much is in the tank?").results[0]
    assert (first.context, first.superseded_by) == ("round 299", None)


def test_one_banks_readings_are_no_repeats_of_anothers():
    for bank_id in "ab":
        retain(bank_id, readings(["The door is open."], 3))
    fewer = copies.without_repeats(Corpus({"a": Scope(), "b": Scope()}))
    assert sorted(rows(f"SELECT bank_id FROM {fewer.units}")) == [("a",), ("b",)]


def test_a_query_of_only_common_words_still_finds_keyword_matches(monkeypatch):
    monkeypatch.setattr(keywords, "POSTINGS_PER_RESULT", 6)
    fill(300)
    retain("big", "yard yard yard", tags=["rare"])
    assert recall("big", "yard", budget="low").results[0].bm25 > 0
    assert recall("big", "yard w1x", budget="low", tags=["rare"], tags_match="exact").results[0].bm25 > 0


def test_only_a_scope_that_is_sure_to_be_wide_skips_the_check_on_its_keyword_sample():
    retain("b", "The gate is open.", tags=["a"], timestamp="2025-01-01")
    assert Corpus({"b": Scope()}).sees_most()
    assert not Corpus({"b": Scope(["z"], "any_strict")}).sees_most()
    assert not Corpus({"b": Scope()}, metadata={"kind": "memo"}).sees_most()


def test_five_thousand_banks_add_nothing_to_the_catalogue():
    before = rows("SELECT count(*) FROM pg_class")
    Bank.objects.bulk_create(Bank(id=f"bank-{n}") for n in range(5000))
    retain("new", "The gate is open.")
    assert recall("bank-7", "gate").results == []
    assert rows("SELECT count(*) FROM pg_class") == before


def prefers_sevens(pairs):
    scored.append(pairs)
    return [50.0 * ("7" in text) for _, text in pairs]


@replayed
def long_crates():
    retain("b", [f"Crate {n}. {'Filler words here, ' * 30}" for n in range(400)])


@pytest.fixture
def reranker(settings):
    settings.HINDSIGHT_RERANKER_MODEL = f"python:{__name__}.prefers_sevens"
    scored.clear()
    long_crates()


def test_the_reranker_reads_a_capped_pool_in_small_batches(reranker):
    assert "7" in recall("b", "crate", budget="high").results[0].text
    assert sum(map(len, scored)) == rerank.MAX_POOL
    assert max(map(len, scored)) == rerank.BATCH
    scored.clear()
    recall("b", "crate", budget="low")
    assert sum(map(len, scored)) == 10


def test_at_its_deadline_the_reranker_gives_way_and_says_so(reranker, settings, monkeypatch):
    clock = iter(range(100))  # Each batch takes a second.
    monkeypatch.setattr(rerank, "monotonic", lambda: next(clock))
    late = recall("b", "crate")
    settings.HINDSIGHT_RERANKER_MODEL = ""
    assert len(scored) == 1 and "ran out of time" in late.notes[0]
    assert [result.id for result in late.results] == [result.id for result in recall("b", "crate").results]


def test_a_reranker_that_cannot_load_says_why(reranker, settings):
    settings.HINDSIGHT_RERANKER_MODEL = "python:absent.score"
    with pytest.raises(Misconfigured, match="HINDSIGHT_RERANKER_MODEL"):
        recall("b", "crate")


def test_related_units_follow_what_is_added_and_deleted():
    retain("b", ["red kiln", "blue boat"], tags=["asking"])
    asking = list(MemoryUnit.objects.all())
    nearest_two = partial(related, "b", Scope(["kept"], "exact"), asking, 2)
    assert nearest_two() == []
    retain("b", ["green crane", "red kiln door", "old red kiln door key"], tags=["kept"])
    retain("b", "blue boat shed", tags=["kept"], document_id="shed")
    assert {unit.text for unit in nearest_two()} == {"red kiln door", "blue boat shed"}
    MemoryUnit.objects.filter(document__external_id="shed").delete()
    assert "blue boat shed" not in {unit.text for unit in nearest_two()}
