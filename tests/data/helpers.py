from django.db import connection

from consolidation.api import create_mental_model
from memory import testing
from memory.api import retain
from memory.retain import extraction
from memory.retain.facts import Fact
from memory.text.words import digest, keywords
from tests.replay import replayed

MARKER = "Zanzibar"
SECRET = f"The vault codeword is {MARKER}."


class Narrow(testing.HashEmbedder):
    dimensions = 16


class Wide(testing.HashEmbedder):
    dimensions = 3072


class Twin(testing.HashEmbedder):
    """Another model of the default's size."""

    def encode(self, texts):
        return -super().encode(texts)


def model_name(embedder):
    return f"python:{__name__}.{embedder.__name__}"


def traces(word=MARKER, bank_id="acme"):
    """Every column of every table in which the word, or its keyword hash, occurs."""
    patterns = [f"%{word}%", *(f"%{digest(bank_id, term)}%" for term in keywords(word))]
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(
                f'SELECT DISTINCT cell.key FROM "{table}" r, jsonb_each_text(to_jsonb(r)) cell '
                "WHERE cell.value ILIKE ANY(%s)",
                [patterns],
            )
            found |= {f"{table}.{column}" for (column,) in cursor.fetchall()}
    return found


def depot_model(**options):
    options = {"refresh_after_consolidation": True, **options}
    return create_mental_model("acme", name="Depot", source_query="What is the vault codeword?", **options)


@replayed
def fill_bank():
    """The whole pipeline, with the marker in each kind of derived row. Returns the mental model."""
    retain("acme", "The depot shuts at six.", document_id="hours", tags=["depot"])
    model = depot_model()
    testing.drain()
    secret = {"content": SECRET, "entities": [MARKER], "metadata": {"word": MARKER}, "context": MARKER}
    for copies in (2, 3):
        retain("acme", [secret] * copies, document_id="secret", tags=["depot", "private"], background=True)
        testing.drain()
    retain("acme", "Bins go out on Friday.", document_id="bins", tags=["depot"])
    testing.drain()
    model.refresh_from_db()
    return model


def extract_sentences(monkeypatch, before=lambda: None):
    """Stand in for an LLM that draws several facts from a passage, each caused by the one before."""

    class Extractor:
        def extract(self, bank, batch):
            before()
            for passage in batch:
                facts = []
                for sentence in passage.text.strip(" .").split(". "):
                    facts.append(Fact(f"{sentence}.", caused_by=facts[-1:]))
                yield [(passage, facts)]

    monkeypatch.setattr(extraction, "get_extractor", lambda bank: Extractor())
