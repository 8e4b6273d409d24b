import math

import pytest

from memory.api import recall, retain
from memory.errors import InvalidInput
from memory.models import CausalLink, Embedding, MemoryUnit, TermCount
from memory.recall import vectors
from memory.recall.query import in_first_person
from memory.testing import Create, Plan, drain, scripted_planner
from memory.text.words import count_tokens

pytestmark = pytest.mark.django_db
FILLER = [f"Crate {n} went to the yard." for n in range(100, 160)]


def best(query, **options):
    return recall("b", query, **options).results[0]


def texts(query, **options):
    return [result.text for result in recall("b", query, **options).results]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("仓库周五盘点库存", "盘点"),
        ("倉庫の棚卸しは金曜日です", "棚卸し"),
        ("คลังสินค้าปิดวันศุกร์", "วันศุกร์"),
        ("गोदाम शुक्रवार को बंद है", "शुक्रवार"),
        ("L'École ouvre à Zürich", "ecole ZURICH"),
        ("Checkout gave ERR-4012 twice", "err-4012"),
        ("Checkout gave ERR-4012 twice", "ERR4012"),
        ("Mail ops@example.org about it", "ops@example.org"),
        ("The boilers were leaking", "boiler leaks"),
    ],
)
def test_keywords_find(text, query):
    retain("b", [*FILLER, "Checkout gave ERR-4021 twice", text])
    assert best(query).text == text
    assert best(query).bm25 > 0


def test_the_keyword_score_is_bm25_on_the_banks_own_statistics():
    retain("other", ["kiln"] * 50)
    retain("b", ["kiln kiln hot", "kiln cold", "shed red", "shed"])
    weight, relative_length = math.log(1 + (4 - 2 + 0.5) / (2 + 0.5)), 3 / 2
    [hot] = [result for result in recall("b", "kiln").results if "hot" in result.text]
    assert hot.bm25 == pytest.approx(weight * 2 * 2.2 / (2 + 1.2 * (0.6 + 0.4 * relative_length)))
    MemoryUnit.objects.filter(bank="b").delete()
    assert not TermCount.objects.filter(bank="b").exists()


def test_a_long_query_keeps_its_one_rare_word():
    common = " ".join(f"word{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(300))
    retain("b", [*[common] * 20, "The zeppelin is moored."])
    assert max(
        recall("b", f"{common} zeppelin", max_tokens=10**6).results, key=lambda r: r.bm25 / len(r.text)
    ).text == ("The zeppelin is moored.")


def test_dates_boost_and_do_not_filter():
    for month in (3, 5, 7):
        retain("b", "The pump was serviced.", timestamp=f"2025-0{month}-09T10:00Z", document_id=str(month))
    assert best("pump on 9 May 2025").document_id == "5"
    assert best("pump yesterday", query_timestamp="2025-03-10T08:00Z").document_id == "3"
    assert best("pump", window=("2025-05-01", "2025-05-31")).document_id == "5"
    assert best("pump").document_id == "7"
    assert len(texts("pump in 1999")) == 3
    with pytest.raises(InvalidInput, match="window"):
        recall("b", "pump", window=("2025-06-01", "2025-05-01"))


def test_a_date_alone_finds_what_happened_then():
    retain("b", [f"{text} What happened?" for text in FILLER * 2], timestamp="2024-01-01")
    retain("b", "We repainted the hull yesterday.", timestamp="2025-03-01T23:30:00-08:00")
    [found] = [r for r in recall("b", "What happened on 28 February 2025?").results if "hull" in r.text]
    assert found.occurred_start.isoformat() == "2025-02-28T08:00:00+00:00"
    assert found.signals["time"] > 0


def test_a_named_speaker_comes_first_and_so_does_talk_of_them():
    retain(
        "b", ["Ann: I like strong tea.", "Bob: I like strong tea, Ann.", "Bob: Ann's birthday is in spring."]
    )
    assert texts("What tea does ann like?")[0].startswith("Ann:")
    assert best("Ann birthday").text == "Bob: Ann's birthday is in spring."


def test_a_reply_is_found_by_its_question():
    retain("b", FILLER)
    retain("b", "Ann: Where do you keep the spare key?\nBob: Under the green flower pot.", document_id="chat")
    assert "Bob: Under the green flower pot." in texts("spare key", limit=2)


def test_a_cause_gains_from_its_effect_and_the_reverse():
    retain("b", ["The audit is late.", "A fuse blew.", "The van is red."])
    cause, effect = (MemoryUnit.objects.get(text__contains=word) for word in ("fuse", "audit"))
    CausalLink.objects.create(cause=cause, effect=effect)
    assert texts("why is the audit late")[:2] == [effect.text, cause.text]
    assert [result.text for result in recall("b", "fuse").results if "graph" in result.signals] == [
        effect.text
    ]


def test_an_entity_finds_a_text_that_does_not_spell_it():
    retain("b", [f"{text} Ask about it." for text in FILLER])
    retain("b", {"content": "She runs Oslo.", "entities": ["Ingrid Solheim"]})
    found = {result.text: result for result in recall("b", "ask about ingrid solheim", budget="low").results}
    assert found["She runs Oslo."].signals["entities"] > 0


@pytest.mark.parametrize("small", [2000, 0], ids=["a small scope", "a large scope"])
def test_an_entity_finds_ones_own_text_among_many_of_other_peoples(monkeypatch, small):
    monkeypatch.setitem(vectors.SMALL, False, small)
    theirs = [{"content": f"Visit {n}.", "entities": ["Ingrid Solheim"]} for n in range(80)]
    retain("b", theirs, tags=["others"])
    retain("b", [f"Ask about crate {n} and its solheim label." for n in range(60)], tags=["mine"])
    retain("b", {"content": "Oslo branch manager.", "entities": ["Ingrid Solheim"]}, tags=["mine"])
    found = recall("b", "ask about ingrid solheim", tags=["mine"], budget="low").results
    assert "Oslo branch manager." in [result.text for result in found]
    assert {tuple(result.tags) for result in found} == {("mine",)}


def test_every_place_of_a_budget_can_go_to_an_identifier():
    retain("b", [f"Crate {n}: what failed with it?" for n in range(100, 130)])
    retain(
        "b", [f"Line {n} of the long night log at the north gate shows ERR-4012." for n in range(100, 120)]
    )
    assert sum("ERR-4012" in text for text in texts("what crate failed with ERR-4012", budget="low")) == 20


def test_a_frequent_speaker_is_asked_about_in_their_own_words():
    assert (
        in_first_person("Where does the user keep Ann's keys?", ["user", "ann"])
        == "where does i keep my keys?"
    )
    assert in_first_person("Who is Ann?", ["ann"]) == "Who is Ann?"


def test_a_match_never_carries_over_into_another_document():
    retain("b", "Ann: Where is the spare key?", document_id="one")
    retain("b", "Bob: Under the green pot.", document_id="two")
    assert "neighbours" not in recall("b", "spare key").results[1].signals


def test_signals_add_up_to_the_score_and_results_fit_the_budget():
    retain("b", FILLER)
    results = recall("b", "crate 120", max_tokens=30).results
    assert 23 < sum(count_tokens(result.text) for result in results) <= 30
    assert [r.score for r in results] == pytest.approx(
        sorted((sum(r.signals.values()) for r in results), reverse=True)
    )
    assert not recall("b", "crate", max_tokens=0).results
    assert len(texts("crate", budget="low")) < len(texts("crate", budget="high")) == 60


def test_prefer_observations_drops_only_the_facts_that_are_covered():
    retain("b", ["The shop shuts at six.", "The shop closes at 6", "The shop sells maps."])
    drain()
    assert len(texts("shop")) == 4
    found = recall("b", "shop", prefer_observations=True).results
    assert sorted(result.fact_type for result in found) == ["observation", "world"]
    assert len(texts("shop", prefer_observations=True, types=["world"])) == 3


@pytest.mark.parametrize(
    "query", ["?", "the", "%s %(x)s '", "a\x00b\ud800", "🙂", "on 31 February 2025", "x" * 10_000]
)
def test_odd_queries_are_answered(query):
    retain("b", "The gate is open.")
    assert texts(query) == ["The gate is open."]


def test_the_real_model_matches_meaning_without_shared_words(real_embeddings):
    retain("b", ["The depot shuts at six.", "The cafe sells soup.", "My laptop was stolen.", "!!!"])
    assert best("When does it close?").text == "The depot shuts at six."
    assert best("missing computer").text == "My laptop was stolen."
    assert best("missing computer").bm25 == 0
    assert len(texts("?")) == 4


def test_an_observation_takes_the_place_of_the_fact_that_it_stands_in_for():
    retain("b", "The zeppelin is moored at the shop.")
    with scripted_planner(lambda batch: Plan([Create("Something is at the shop.", [batch.facts[0].pk])])):
        drain()
    retain("b", "The shop sells zeppelin toys.")
    assert texts("zeppelin moored", prefer_observations=True) == [
        "Something is at the shop.",
        "The shop sells zeppelin toys.",
    ]


def test_a_unit_that_has_no_vector_yet_is_found_by_keyword():
    retain("b", ["The zeppelin is moored.", "The gate is open."])
    Embedding.objects.filter(unit__text__contains="zeppelin").delete()
    assert best("zeppelin").text == "The zeppelin is moored."


SCRIPTS = {
    "盘点": "仓库周五盘点库存",
    "打印机": "三楼的打印机坏了，明天有人来修",
    "发票": "客户要求我们在月底之前重新开具发票",
    "棚卸し": "倉庫の棚卸しは金曜日です",
    "予算": "来年の予算について会議で話し合いました",
    "วันศุกร์": "คลังสินค้าปิดวันศุกร์ เวลา 18:00 น. ตามประกาศ HR",
    "กาแฟ": "ลูกค้าชอบดื่มกาแฟตอนเช้า",
    "ประชุม": "พรุ่งนี้มีประชุมกับทีม Marketing ที่ Bangkok office",
    "회의": "내일 오전에 회의가 있습니다",
    "склад": "Наш новый склад закрывается в шесть часов вечера",
    "ERR-4012": "After the long weekend, a customer in Cork wrote that checkout had stopped with ERR-4012 again.",
    "INV-20931": "The auditors asked for a copy of INV-20931 along with the signed delivery notes from spring.",
}
LOOKALIKES = [
    "ERR-4021",
    "ERR-4013",
    "Error 401",
    "INV-20913",
    "好",
    "はい",
    "สวัสดี",
    "ขอบคุณ",
    "네",
    "Да",
    "склон",
]


def test_an_exact_keyword_wins_where_the_real_model_cannot_tell_texts_apart(real_embeddings):
    retain("b", [*SCRIPTS.values(), *LOOKALIKES])
    assert {query: best(query).text for query in SCRIPTS} == SCRIPTS


@pytest.mark.parametrize("text", ["有效期至9999年12月31日", "有效期自0001年1月1日"])
@pytest.mark.parametrize("offset", ["Z", "+08:00"])
def test_a_placeholder_date_at_the_end_of_the_calendar_is_no_date(text, offset):
    retain("b", text, timestamp=f"2025-01-01T00:00{offset}")
    found = recall("b", text)
    assert (found.window, found.results[0].occurred_start) == (None, None)
