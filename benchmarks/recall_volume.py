"""Banks of any size, loaded in bulk with synthetic vectors.

Each unit is two random sentences of real conversations, with their keywords, names and token signs. Its vector is
the sum of the two that the real model gave them, plus noise. The vocabulary does not grow with the bank, so every
word gets commoner: the hard case for keyword search.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.db import connection

from benchmarks.recall_sets import Labelled
from memory.index.indexing import vector_literal
from memory.index.statements import read_sentences
from memory.models import Bank, Entity
from memory.providers.spaces import active_space, embed_in
from memory.text.names import find_names, name_key
from memory.text.words import digest, keywords, speaker_term

NOISE = 0.3  # Its length, beside the sentences' 1.
UNITS_PER_DOCUMENT = 20
TABLES = ["hindsight_unit", "hindsight_embedding", "hindsight_unit_terms", "hindsight_mention"]

STATEMENT = read_sentences([("The van is red.", "")])[0].tobytes().hex()  # What every unit is said to be.

PARTS = """
    DROP TABLE IF EXISTS sentence, speaker, pick;
    CREATE TEMPORARY TABLE sentence (
        n int PRIMARY KEY, text text, vector halfvec, noise halfvec, signs bytea, terms bigint[], entities uuid[]
    );
    CREATE TEMPORARY TABLE speaker (n int PRIMARY KEY, name text, terms bigint[]);
"""
PICKED = "pick JOIN sentence a ON a.n = first JOIN sentence b ON b.n = second JOIN speaker s ON s.n = speaker"
LOAD = f"""
    SELECT setseed(0);
    CREATE TEMPORARY TABLE pick AS SELECT gen_random_uuid() AS id, n AS number, n / {UNITS_PER_DOCUMENT} AS chat,
        floor(random() * %(sentences)s)::int AS first, floor(random() * %(sentences)s)::int AS second,
        floor(random() * %(sentences)s)::int AS third, floor(random() * %(speakers)s)::int AS speaker
    FROM generate_series(0, %(units)s - 1) n;
    ANALYZE pick, sentence, speaker;
    INSERT INTO hindsight_document (bank_id, external_id, tags)
    SELECT DISTINCT %(bank)s, chat::text, '{{}}'::varchar[] FROM pick;
    ANALYZE hindsight_document;
    INSERT INTO hindsight_unit (
        id, bank_id, document_id, position, fact_type, text, speaker, context, tags, metadata, mentioned_at,
        proof_count, consolidated_at, consolidation_error, invalidation_reason, indexed, created_at, updated_at,
        personal, sketch
    )
    SELECT pick.id, %(bank)s, d.id, number %% {UNITS_PER_DOCUMENT}, 'world', s.name || ': ' || a.text || ' ' || b.text,
        s.name, '', ARRAY[CASE WHEN random() < 0.01 THEN 'rare' WHEN random() < 0.2 THEN 'fifth' ELSE 'other' END],
        '{{}}', '2022-01-01'::timestamptz + chat * 37 %% 730 * interval '1 day', 1, now(), '', '', true, now(), now(),
        CASE WHEN number %% 5 = 0 THEN 1 + number / 5 %% 3 ELSE 0 END, binary_quantize(a.vector + b.vector + c.noise)
    FROM {PICKED} JOIN sentence c ON c.n = third
        JOIN hindsight_document d ON d.bank_id = %(bank)s AND external_id = chat::text;
    INSERT INTO hindsight_embedding (unit_id, space_id, vector, signs)
    SELECT id, %(space)s, l2_normalize(a.vector + b.vector + c.noise), a.signs || b.signs
    FROM {PICKED} JOIN sentence c ON c.n = third;
    INSERT INTO hindsight_unit_terms (unit_id, bank_id, terms, fingerprint, sentences)
    SELECT id, %(bank)s, a.terms || b.terms || s.terms, hashtextextended(id::text, 0), '\\x{STATEMENT}' FROM {PICKED};
    INSERT INTO hindsight_mention (unit_id, entity_id)
    SELECT DISTINCT id, unnest(a.entities || b.entities) FROM {PICKED};
"""
# For each foreign key and each index that is no constraint: how to drop it, and how to make it again.
KEYS_AND_INDEXES = """
    SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index
    WHERE indrelid = ANY(%(tables)s::regclass[]) AND NOT indisunique
    UNION ALL
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE conrelid = ANY(%(tables)s::regclass[]) AND contype = 'f'
"""


class Loader:
    def __init__(self, labelled: Labelled) -> None:
        turns = [item["content"].partition(": ") for _, items in labelled.documents for item in items]
        said = (s for _, _, text in turns for s in re.split(r"(?<=[.!?]) +", " ".join(text.split())))
        self.sentences = sorted({sentence for sentence in said if len(sentence) > 25})
        self.speakers = sorted({speaker for speaker, _, _ in turns})
        self.space = active_space()
        self.encoded = embed_in(self.space, self.sentences)

    def load(self, bank: str, units: int) -> None:
        def terms(words: list[str]) -> list[int]:
            return [digest(bank, word) for word in words]

        Bank.objects.create(id=bank)
        names = [{name_key(name) for name in find_names(sentence)} for sentence in self.sentences]
        entities = {key: Entity(bank_id=bank, name=key, key=key) for keys in names for key in keys}
        Entity.objects.bulk_create(entities.values())
        size, dice = self.space.dimensions, np.random.default_rng(0)
        with connection.cursor() as cursor:
            cursor.execute(PARTS)
            with cursor.copy("COPY sentence FROM STDIN") as copy:
                for n, (text, encoded) in enumerate(zip(self.sentences, self.encoded, strict=True)):
                    vectors = map(vector_literal, (encoded.vector, dice.normal(0, NOISE / size**0.5, size)))
                    named = [entities[key].pk for key in names[n]]
                    copy.write_row((n, text, *vectors, encoded.signs.tobytes(), terms(keywords(text)), named))
            with cursor.copy("COPY speaker FROM STDIN") as copy:
                for n, name in enumerate(self.speakers):
                    copy.write_row((n, name, terms([*keywords(name), speaker_term(name)])))
            counts = {"units": units, "sentences": len(self.sentences), "speakers": len(self.speakers)}
            cursor.execute(LOAD, {"bank": bank, "space": self.space.pk, **counts})


@contextmanager
def indexes_built_afterwards() -> Iterator[None]:
    """The HNSW graph of a million units is built in about 1.5 GB of memory."""
    with connection.cursor() as cursor:
        cursor.execute(KEYS_AND_INDEXES, {"tables": TABLES})
        statements = cursor.fetchall()
        for drop, _ in statements:
            cursor.execute(drop)
        yield
        cursor.execute("SET maintenance_work_mem = '3GB'; SET max_parallel_maintenance_workers = 1")
        for _, create in statements:
            cursor.execute(create)
