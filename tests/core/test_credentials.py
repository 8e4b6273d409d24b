"""Credentials are masked, and the words around them stay. Every value here is made up."""

import pytest

from memory.providers.llm.calls import as_data, system_message
from memory.providers.remote_embeddings import RemoteEmbedder
from memory.text.credentials import MASK, masked

RANDOM = "q7Zk2mXw9RtB4vLnC8sYd3HfJ6pGa1UeW5oT"
KEY_LINES = f"{RANDOM}{RANDOM[:28]}\n{RANDOM[::-1]}/+{RANDOM[:26]}\nAb3=="


@pytest.mark.parametrize(
    ("text", "credential"),
    [
        ("I ran it with DEPLOY_API_TOKEN={} and it failed.", "EXAMPLE0EXAMPLE0q7Zk"),
        ("export DB_PASSWORD={}", "correcthorse"),
        ('The body is {{"api_key": "{}", "page": 2}}', "abcdefgh"),
        ("See https://example.test/feed?access_token={}&page=2", "a1b2c3d4e5"),
        ("It is at postgres://app:{}@db.example.test:5432/shop and slow.", "not-a-real!p@w-71"),
        ("Use redis://:{}@cache.example.test", "pw"),
        ("curl -H 'Authorization: Bearer {}' fails", "0123456789abcdef0123"),
        ("My token is {}.", "ghp" + "_" + "a" * 36),
        ("The id {} was rotated.", "AKIA" + "EXAMPLE0EXAMPLE0"),
        ("Send {} along.", "eyJ" + "hbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2lnbmVk"),
        ("The key {} is new.", f"vendor-{RANDOM}"),
        (
            "Here: -----BEGIN RSA PRIVATE KEY-----{}\n-----END RSA PRIVATE KEY----- Is it valid?",
            f"\n{KEY_LINES}",
        ),
    ],
)
def test_a_credential_is_masked_and_its_sentence_stays(text, credential):
    assert masked(text.format(credential)) == text.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "User: The secret: patience. My password is in the drawer, and the token: forgotten.",
        "Order 112-7734921-5530662, parcel 1Z999AA10123456784, IBAN DE89370400440532013000.",
        "Commit 6f79e66a1b2c3d4e5f60718293a4b5c6d7e8f901 of job 3f2b8c1e-9a47-4d60-b5e3-7c1d0a9f8e26.",
        f"https://docs.example.test:8443/document/d/{RANDOM}/edit by ann@example.test",
        "Set max_tokens=100000, sort_key=created_at and token = fetch_token(request).",
        "Q3_2025_Budget-Review_FINAL_v2-JohnSmith_xyz.pdf and AbstractSingletonProxyFactoryBean2Impl",
    ],
)
def test_other_text_is_left_alone(text):
    assert masked(text) == text


def test_nothing_that_is_sent_to_a_model_service_holds_a_credential(monkeypatch):
    text, sent = f"First line\nAPI_KEY={RANDOM}", []
    monkeypatch.setattr(RemoteEmbedder, "_embed", lambda self, texts: sent.extend(texts) or [[1.0]])
    RemoteEmbedder("model").encode([text])
    for leaving in (*sent, as_data({"passages": [{"text": text}]}), system_message(text)):
        assert MASK in leaving and RANDOM not in leaving
