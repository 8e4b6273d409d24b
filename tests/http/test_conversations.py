"""Conversations and exports over HTTP."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from memory.testing import drain
from tests.reading.helpers import INPUTS, facts, zipped

MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "I moved to Oslo."}]},
    {"role": "assistant", "content": "I changed your address."},
]


@pytest.mark.parametrize(
    "items",
    [MESSAGES, [{"content": MESSAGES}], [{"content": json.dumps(MESSAGES)}]],
    ids=["items", "list", "string"],
)
def test_messages_become_turns(call, items):
    call.ok("POST", "memories", {"items": items})
    assert [(fact.fact_type, fact.text) for fact in facts()] == [
        ("world", "User: I moved to Oslo."),
        ("experience", "Assistant: I changed your address."),
    ]


def test_an_uploaded_zip_is_read(call, tmp_path):
    archive = zipped(tmp_path / "chat.zip", {"_chat.txt": (INPUTS / "whatsapp.txt").read_bytes()})
    upload = SimpleUploadedFile(archive.name, archive.read_bytes())
    assert call.client.post("/v1/default/banks/acme/files/retain", {"files": upload}).status_code == 200
    drain()
    assert [fact.speaker for fact in facts()] == ["Lotte Maas", "Idris", "Lotte Maas"]
