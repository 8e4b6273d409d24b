"""Schemathesis on our own schema. FUZZ_EXAMPLES=200 makes a longer, random run."""

import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance

from hindsight.api import urls
from hindsight.models import APIKey

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 0))


@pytest.fixture
def app():
    """As Django's test client does, keep the connection that holds the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_no_generated_request_gets_a_server_error_or_a_reply_outside_the_schema(app, acme, subtests):
    headers = {"Authorization": f"Bearer {APIKey.objects.issue()[1]}"}
    schema = schemathesis.openapi.from_wsgi("/openapi.json", app, headers=headers)
    succeeded = set()

    def fuzz(operation):
        @settings(
            max_examples=EXAMPLES or 8,
            derandomize=not EXAMPLES,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of([operation.as_strategy(mode) for mode in GenerationMode]), st.integers(0, 4))
        def send(case, roll):
            if roll < 4:  # Random ids would end nearly every request at a 404.
                case.path_parameters = {name: str(acme[name]) for name in case.path_parameters or ()}
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            assert response.status_code < 500, (case.method, case.formatted_path, case.query, case.body)
            response_schema_conformance(None, response, case)
            if response.status_code < 300:
                succeeded.add(operation.label)

        send()

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        with subtests.test(operation.label):
            fuzz(operation)
    assert len(operations) == sum(map(len, urls.api.get_openapi_schema()["paths"].values()))
    assert len(succeeded) > len(operations) * 0.7
