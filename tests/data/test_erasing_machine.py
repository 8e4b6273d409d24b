"""Random runs of chats, erasures and worker steps for two people, with each engine.

No read under one person's tags gives the other's text, and no erased sentence is in any table or any read.
For a deeper search, set HINDSIGHT_TEST_RUNS to a few hundred.
"""

import json
import os
import re
from contextlib import ExitStack, nullcontext, suppress

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from consolidation.api import context, create_mental_model, reflect
from consolidation.models import MentalModel
from memory.api import delete_document, delete_memories, forget, recall, retain
from memory.errors import NotFound
from memory.models import AsyncOperation, Document, MemoryUnit
from memory.testing import drain, run_next, scripted_llm

pytestmark = pytest.mark.slow

TAGS = {name: [f"user:{name}", "channel:web"] for name in ("ann", "bob")}
CODE = re.compile(r"(?:Ann|Bob)code\d+x")
QUESTION = "Which locker do I keep my things in?"
people = st.sampled_from(sorted(TAGS))


def echo(request):
    """An LLM that copies nearly all that it is shown into whatever it writes."""
    system, data = request.messages[0]["content"], json.loads(request.messages[1]["content"])
    if isinstance(data, dict) and "passages" in data:
        return {"facts": [{**each, "text": each["text"].removesuffix(" now.")} for each in data["passages"]]}
    if "source_fact_ids" in system:
        return {
            "creates": [{"text": f"{f['text']} So it is.", "source_fact_ids": f["id"]} for f in data["facts"]]
        }
    return " ".join(["Lockers:", *CODE.findall(json.dumps(data))])


def codes_in_tables():
    with connection.cursor() as cursor:
        tables = [name for name in connection.introspection.table_names() if name != "hindsight_embedding"]
        cursor.execute(" UNION ALL ".join(f'SELECT t::text FROM "{name}" t' for name in tables))
        return set(CODE.findall(str(cursor.fetchall())))


class Chats(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.undo = ExitStack()
        self.undo.enter_context(transaction.atomic())
        self.chats = {name: [] for name in TAGS}  # As the client has them, with what was erased.
        self.erased, self.said = set(), 0

    @rule(
        person=people, mode=st.sampled_from(["replace", "append"]), as_json=st.booleans(), later=st.booleans()
    )
    def say(self, person, mode, as_json, later):
        self.said += 1
        self.chats[person].append(f"{person.title()}code{self.said}x")
        sent = self.chats[person][-1 if mode == "append" else 0 :]
        messages = [{"role": "user", "content": f"I keep things in locker {code} now."} for code in sent]
        options = {"document_id": person, "tags": TAGS[person], "update_mode": mode, "background": later}
        retain("b", json.dumps(messages) if as_json else messages, **options)

    @rule(person=people, place=st.integers(0, 5), how=st.sampled_from(["forget", "delete", "name", "hide"]))
    def erase_a_turn(self, person, place, how):
        live = [code for code in self.chats[person] if code not in self.erased]
        code = live[place % len(live)] if live else "Nobody"
        ids = list(MemoryUnit.objects.facts().filter(text__contains=code).values_list("pk", flat=True))
        if how == "name" or not ids:
            forget("b", entity=code, tags=TAGS[person], tags_match="all")
        elif how == "delete":
            delete_memories("b", memory_ids=ids)
        else:
            forget("b", memory_ids=ids, background=how == "hide")
        self.erased.add(code)

    @rule(person=people, how=st.sampled_from(["forget", "delete", "tag"]))
    def erase_a_chat(self, person, how):
        with suppress(NotFound):
            if how == "delete":
                delete_document("b", person)
            else:
                forget("b", **{"tags": TAGS[person][:1]} if how == "tag" else {"document_id": person})
        self.erased.update(self.chats[person])
        self.chats[person] = []

    @rule(steps=st.integers(1, 8))
    def work(self, steps):
        for _ in range(steps):
            run_next()

    @invariant()
    def reads_give_only_ones_own_text_that_is_not_erased(self):
        for person, tags in TAGS.items():
            reads = [
                *(found.text for found in recall("b", QUESTION, tags=tags).results),
                context("b", QUESTION, tags=tags).text,
                reflect("b", QUESTION, tags=tags).text,
                MentalModel.objects.get(name=person).content,
            ]
            assert set(CODE.findall(" ".join(reads))) <= set(self.chats[person]) - self.erased

    @invariant()
    def no_table_holds_erased_text(self):
        """A chat that was sent after the erasure waits with it, and hidden facts wait for their operation."""
        if not AsyncOperation.objects.in_flight().filter(operation_type__in=["retain", "forget"]).exists():
            assert not codes_in_tables() & self.erased

    def teardown(self):
        with self.undo:
            try:
                drain()
                assert not codes_in_tables() & self.erased
                stored = {d.external_id: CODE.findall(d.text) for d in Document.objects.all()}
                for person, chat in self.chats.items():
                    assert stored.get(person, []) == [code for code in chat if code not in self.erased]
            finally:
                transaction.set_rollback(True)


@pytest.mark.django_db
@pytest.mark.parametrize("engine", [nullcontext, lambda: scripted_llm(echo)], ids=["no LLM", "LLM"])
def test_nothing_crosses_between_people_and_erased_text_stays_erased(engine):
    runs = int(os.environ.get("HINDSIGHT_TEST_RUNS", 5))
    with engine():
        for name, tags in {**TAGS, "everyone": []}.items():
            create_mental_model(
                "b", name=name, source_query=QUESTION, tags=tags, refresh_after_consolidation=True
            )
        drain()
        options = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
        run_state_machine_as_test(
            Chats, settings=settings(max_examples=runs, stateful_step_count=15, derandomize=True, **options)
        )
