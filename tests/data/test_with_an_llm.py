"""The marker test again, with a scripted LLM that rewords the text at every step."""

import io

from consolidation.api import export_bank, import_bank, reflect
from memory import testing
from memory.api import forget, retain
from memory.index.reembed import reembed
from tests.data.helpers import MARKER, SECRET, depot_model, traces
from tests.llm.conftest import server  # noqa: F401


def scripted(request):
    mentioned = MARKER if MARKER in request.text else "unknown"
    if '\\"passages\\"' in request.text:
        return {"facts": request.data["passages"]}
    if "source_fact_ids" in request.text:
        facts = request.data["facts"]
        return {"creates": [{"text": f"{f['text']} So it is.", "source_fact_ids": f["id"]} for f in facts]}
    if '\\"blocks\\"' in request.text:
        return {"edits": [{"op": "insert_after", "block": "b0", "text": f"News: {mentioned}."}]}
    return f"The codeword is {mentioned}."


def test_a_page_edited_in_place_is_rebuilt_without_the_marker(server):  # noqa: F811
    server.script(scripted)
    retain("acme", "The vault opens at six.")
    model = depot_model(mode="delta")
    for text, name in [(SECRET, "secret"), ("The vault is green.", "colour")]:
        testing.drain()
        retain("acme", text, document_id=name, background=True)
    testing.drain()
    assert MARKER in reflect("acme", "What is the vault codeword?").text
    model.refresh_from_db()
    assert f"News: {MARKER}" in model.content
    assert "hindsight_mental_model_history.content" in traces()

    forget("acme", document_id="secret")
    assert traces() == set()
    server.script(scripted)
    testing.drain()
    model.refresh_from_db()
    assert model.content == "The codeword is unknown." and traces() == set()
    assert not any(MARKER in request.text for request in server.requests)

    server.script(scripted)
    export_bank("acme", archive := io.BytesIO())
    import_bank(io.BytesIO(archive.getvalue()), "copy")
    assert reembed(force=True).embedded
    testing.drain()
    assert server.requests == []
