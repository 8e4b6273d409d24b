"""The real client, a live server and a scripted model service."""

import pytest
from hindsight_client_api.exceptions import ApiException

from memory import testing
from memory.api import configure_bank
from memory.models import AsyncOperation, Document
from tests.llm.conftest import server  # noqa: F401
from tests.llm.server import fail

COLOUR = {"type": "object", "properties": {"colour": {"type": "string"}}, "required": ["colour"]}


@pytest.fixture
def llm(server):  # noqa: F811
    return server


def test_reflect_reports_structure_usage_steps_and_all_that_it_was_shown(hs, llm):
    hs.create_bank("acme", retain_extraction_mode="verbatim", enable_observations=False)
    hs.retain("acme", "The gate code is on the blue card.")
    hs.create_directive("acme", "Tone", "Be brief.")
    llm.script("The gate has a code.", "Blue [m1].", {"colour": "blue"})
    hs.create_mental_model("acme", "Gate", "What about the gate code?", id="gate")
    testing.drain()

    answer = hs.reflect(
        "acme", "Gate code?", response_schema=COLOUR, include_facts=True, include_tool_calls=True
    )

    assert (answer.structured_output, answer.structured_output_error) == ({"colour": "blue"}, None)
    assert answer.usage.total_tokens == 240 and answer.trace.tool_calls[0].input == {"query": "Gate code?"}
    assert [(m.id, m.text) for m in answer.based_on.mental_models] == [("gate", "The gate has a code.")]
    assert [d.name for d in answer.based_on.directives] == ["Tone"]
    llm.script("Blue.", {"shade": 1})
    unfit = hs.reflect("acme", "Gate code?", response_schema=COLOUR)
    assert (unfit.text, unfit.structured_output) == ("Blue.", None) and unfit.structured_output_error
    configure_bank("acme", daily_token_cap=1)
    with pytest.raises(ApiException) as capped:
        hs.reflect("acme", "Gate code?")
    assert capped.value.status == 429 and "cap" in capped.value.body


def test_a_retain_during_an_outage_keeps_the_text_and_names_its_operation(hs, llm):
    llm.script(fail(503))
    with pytest.raises(ApiException) as raised:
        hs.retain("acme", "The kiln is hot.")

    assert (
        raised.value.status == 503
        and str(AsyncOperation.objects.get(operation_type="retain").pk) in raised.value.body
    )
    assert Document.objects.get().text == "The kiln is hot."
