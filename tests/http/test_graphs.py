"""Graphs, the time series, and merging entities."""

from datetime import timedelta

import pytest
from django.utils import timezone
from hindsight_client_api import models

from memory import api, testing
from memory.errors import NotFound
from memory.models import Entity, Mention


@pytest.fixture
def staff(db):
    def say(text, *names, **more):
        api.retain("acme", {"content": text, "entities": names, "document_id": text, **more})

    say("ines hired bob.", "Ines", "Bob")
    say("ines thanked bob.", "Ines", "Bob", timestamp=timezone.now() - timedelta(days=2))
    say("robert met ines.", "Robert", "Ines", tags=["private"])
    return {entity.name: entity.pk for entity in Entity.objects.all()}


def pairs(call, query=""):
    graph = models.EntityGraphResponse.from_dict(call.ok("GET", f"entities/graph{query}"))
    names = {node.data.id: node.data.label for node in graph.nodes}
    return [(*sorted([names[e.data.source], names[e.data.target]]), e.data.weight) for e in graph.edges]


def test_the_entity_graph_counts_only_what_the_filter_shows(call, staff):
    assert pairs(call) == [("Bob", "Ines", 2), ("Ines", "Robert", 1)]
    assert pairs(call, "?min_count=2") == pairs(call, "?limit=1") == pairs(call, "?tags=x") == pairs(call)[:1]


def test_the_memory_graph_joins_only_the_nodes_that_it_returns(call, staff):
    whole, part = (models.GraphDataResponse.from_dict(call.ok("GET", f"graph{q}")) for q in ("", "?limit=2"))
    assert sorted(edge.data.entity_name for edge in whole.edges) == ["Bob", "Ines", "Ines"]
    shown = {node.data.id for node in part.nodes}
    assert part.total_units == 3 and {e.data.source for e in part.edges} < shown
    assert [row["text"] for row in call.ok("GET", "graph?tags=private")["table_rows"]] == ["robert met ines."]


def test_the_time_series_has_every_step(call, staff):
    def world(query):
        series = call.ok("GET", f"stats/memories-timeseries?{query}")
        return [bucket.world for bucket in models.MemoriesTimeseriesResponse.from_dict(series).buckets]

    assert world("time_field=mentioned_at") == [0, 0, 0, 0, 1, 0, 2]
    assert (len(world("period=1h")), sum(world("period=1h"))) == (60, 3)
    assert "period must be" in call.refused("GET", "stats/memories-timeseries?period=1y")


def test_a_merged_name_leads_to_the_kept_entity_until_its_last_fact_is_forgotten(call, staff):
    api.merge_entities("acme", staff["Bob"], into=staff["Robert"])
    api.retain("acme", {"content": "bob is back.", "entities": ["Bob"], "document_id": "back"})

    assert pairs(call) == [("Ines", "Robert", 3)]
    assert Mention.objects.filter(entity=staff["Robert"]).count() == 4
    signals = {hit.text: hit.signals for hit in api.recall("acme", "Bob").results}
    assert any("entit" in name or "name" in name for name in signals["robert met ines."]), signals
    for document_id in ("ines hired bob.", "ines thanked bob.", "back"):
        api.forget("acme", document_id=document_id)
    assert not Mention.objects.exclude(named_as="").exists()


def test_reprocessing_keeps_a_fact_that_uses_both_names_of_a_merged_entity(staff):
    api.retain("acme", {"content": "bob is robert.", "entities": ["Bob", "Robert"], "document_id": "both"})
    api.merge_entities("acme", staff["Bob"], into=staff["Robert"])
    before = set(Mention.objects.values_list("unit", "entity", "named_as"))

    for document_id in ("both", "ines hired bob."):
        api.reprocess_document("acme", document_id)
    testing.drain(raise_errors=True)

    assert set(Mention.objects.values_list("unit", "entity", "named_as")) >= before


def test_entities_of_two_banks_are_not_merged(staff):
    api.retain("other", {"content": "bob.", "entities": ["Bob"]})
    with pytest.raises(NotFound):
        api.merge_entities("acme", Entity.objects.get(bank="other").pk, into=staff["Bob"])
