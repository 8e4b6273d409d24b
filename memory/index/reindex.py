"""Catching up with units that were written through the ORM, or indexed before their sentences were read."""

from collections.abc import Sequence

from django.db.models import QuerySet

from memory.conf import conf
from memory.database import execute
from memory.index.entities import link_entities, link_opening_names
from memory.index.indexing import SKETCHED_MODELS, Vectors, replace_index
from memory.index.statements import about_speakers, read_sentences
from memory.models import AsyncOperation, MemoryUnit, Mention, UnitTerms
from memory.operations import queue
from memory.operations.leases import Lease
from memory.text.names import find_names, name_key

SLICE = 500
UNREAD_SLICE = 2000
STORE_READING = """
    WITH read AS (SELECT * FROM unnest(%s::uuid[], %s::int2[], %s::bytea[]) read (id, personal, sentences)),
    terms AS (UPDATE hindsight_unit_terms SET sentences = read.sentences FROM read WHERE unit_id = read.id)
    UPDATE hindsight_unit u SET personal = read.personal, sketch = (
        SELECT binary_quantize(vector) FROM hindsight_embedding JOIN hindsight_embedding_space s ON s.id = space_id
        WHERE unit_id = u.id AND model = ANY(%s) LIMIT 1
    ) FROM read WHERE u.id = read.id
"""


def run_reindex(lease: Lease) -> None:
    waiting = MemoryUnit.objects.filter(bank_id=lease.operation.bank_id, indexed=False)
    unread = UnitTerms.objects.filter(bank_id=lease.operation.bank_id, sentences=None)
    count = reindex_slice(lease, waiting) + read_slice(lease, unread)

    def finish(operation: AsyncOperation) -> None:
        done, left = operation.progress_done + count, waiting.count() + unread.count()
        queue.advance(operation, done, done + left)
        if left:
            queue.requeue(operation)
        else:
            queue.complete(operation, units=done)

    lease.write(finish)


def reindex_slice(lease: Lease, waiting: QuerySet[MemoryUnit]) -> int:
    texts = dict(waiting.values_list("pk", "text")[:SLICE])
    vectors = Vectors(texts.values())

    def store(operation: AsyncOperation) -> int:
        units = [
            unit for unit in waiting.filter(pk__in=texts).select_for_update() if unit.text in vectors.by_text
        ]
        replace_index(units, vectors)
        relink_entities(operation.bank_id, [unit for unit in units if unit.fact_type != "observation"])
        return len(units)

    return lease.write(store)


def read_slice(lease: Lease, unread: QuerySet[UnitTerms]) -> int:
    """Their vectors stand, so no embedding model is called."""
    units = MemoryUnit.objects.filter(pk__in=list(unread.values_list("pk", flat=True)[:UNREAD_SLICE]))
    said = list(units.values_list("text", "speaker"))
    if not said:
        return 0
    read = dict(zip(said, read_sentences(said), strict=True))

    def store(operation: AsyncOperation) -> int:
        same = [unit for unit in units.select_for_update() if (unit.text, unit.speaker) in read]
        found = about_speakers(same, [read[unit.text, unit.speaker] for unit in same])
        columns = [unit.pk for unit in same], [level for level, _ in found], [own for _, own in found]
        execute(STORE_READING, [*columns, list(SKETCHED_MODELS)])
        if not conf.uses_llm:
            link_opening_names(operation.bank_id, same)
        return len(same)

    return lease.write(store)


def relink_entities(bank_id: str, facts: Sequence[MemoryUnit], old_text: str | None = None) -> None:
    """Once a fact's text is edited, it keeps only the entities that it still names, by any of their names.

    Given its `old_text`, it also keeps those that it never named, which came from elsewhere.
    """
    by_id = {fact.pk: fact for fact in facts}
    named = {fact.pk: [(name, "") for name in find_names(fact.text)] for fact in facts}
    gone, in_mid_sentence = [], []
    for mention in Mention.objects.filter(unit_id__in=by_id).select_related("entity"):
        fact, keys = by_id[mention.unit_id], {mention.entity.key, *mention.entity.aliases}
        used, spelled = mention.named_as or mention.entity.key, f" {name_key(fact.text.replace(':', ' '))} "
        was_named = old_text is None or any(word in name_key(old_text) for word in used.split())
        others = [pair for pair in named[fact.pk] if name_key(pair[0]) not in keys]
        if fact.edited_at and was_named and not any(f" {key} " in spelled for key in keys):
            gone.append(mention.pk)
        elif others != named[fact.pk]:
            in_mid_sentence.append(mention.pk)
        named[fact.pk] = others
    Mention.objects.filter(pk__in=gone).delete()
    Mention.objects.filter(pk__in=in_mid_sentence, opening=True).update(opening=False)
    link_entities(bank_id, named)
    link_opening_names(bank_id, facts)
