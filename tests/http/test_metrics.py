from datetime import timedelta

from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from memory import api
from memory.models import AsyncOperation, LLMCall


def scrape(call):
    families = text_string_to_metric_families(call("GET", "/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {" ".join([s.name.removeprefix("hindsight_"), *s.labels.values()]): s.value for s in samples}


def test_metrics_follow_the_backlog_staleness_recalls_and_tokens(call, acme):
    before = scrape(call)
    api.retain("acme", "The kiln is hot.")
    AsyncOperation.objects.pending().update(created_at=timezone.now() - timedelta(hours=1))
    LLMCall.objects.create(bank_id="acme", input_tokens=30, output_tokens=4, expires_at=timezone.now())
    call.ok("POST", "memories/recall", {"query": "kiln"})

    after = scrape(call)
    grown = {name: after[name] - before[name] for name in after}
    ones = ["consolidation_backlog", "stale_mental_models", "operations pending", "recall_seconds_count"]
    assert [grown[name] for name in ones] == [1, 2, 1, 1]
    assert (grown["llm_tokens_today input"], grown["llm_tokens_today output"]) == (30, 4)
    assert grown["oldest_pending_operation_seconds"] >= 3600
