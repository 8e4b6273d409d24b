"""What stands behind recalled memories: the entities that they name, their passages and their source facts."""

import math
import uuid
from collections.abc import Iterator

from memory.database import execute
from memory.models import MemoryUnit, Passage
from memory.recall.ranking import MAX_SOURCES
from memory.recall.results import Recalled
from memory.text.words import count_tokens

# The ORM would take three times as long, over the ids.
MENTIONS = """
    SELECT place, id, name FROM unnest(string_to_array(%s, ',')::uuid[]) WITH ORDINALITY wanted (unit, place),
        LATERAL (SELECT entity_id FROM hindsight_mention WHERE unit_id = unit OFFSET 0) m,
        LATERAL (SELECT id, name FROM hindsight_entity WHERE id = entity_id OFFSET 0) e
    ORDER BY name
"""


def entities_of(memories: list[Recalled]) -> tuple[list[list[str]], dict[str, uuid.UUID]]:
    """The names in each memory, and the entities' ids by name."""
    names: list[list[str]] = [[] for _ in memories]
    ids = {}
    for place, entity_id, name in execute(MENTIONS, [",".join(memory.id.hex for memory in memories)]):
        names[place - 1].append(name)
        ids[name] = entity_id
    return names, ids


def passages_of(memories: list[Recalled], max_tokens: int) -> Iterator[tuple[Passage, str]]:
    """Each passage with as much of its text as fits. The one that overruns the budget is cut, and is the last.

    A passage whose fact was corrected still has the old wording, and is left out.
    """
    ids = dict.fromkeys(memory.passage_id for memory in memories if memory.passage_id)
    passages = Passage.objects.filter(corrected=False).only("text", "position").in_bulk(list(ids))
    for passage in (passages[pk] for pk in ids if pk in passages):
        text = passage.text
        while text and (tokens := count_tokens(text)) > max_tokens:
            text = text[: len(text) * max_tokens // tokens]
        if text:
            yield passage, text
        if text != passage.text:
            return
        max_tokens -= count_tokens(text)


def sources_of(
    memories: list[Recalled], max_tokens: int, max_tokens_per_observation: int
) -> tuple[list[MemoryUnit], bool]:
    """The observations' facts that fit, and whether any were left out. A negative limit is none."""
    left, each = (math.inf if limit < 0 else limit for limit in (max_tokens, max_tokens_per_observation))
    ids = [pk for memory in memories for pk in memory.source_fact_ids]
    facts, chosen = MemoryUnit.objects.select_related("document").in_bulk(ids), {}
    for memory in memories:
        own = each
        for fact in (facts[pk] for pk in memory.source_fact_ids if pk in facts and pk not in chosen):
            if (tokens := count_tokens(fact.text)) <= min(left, own):
                left, own, chosen[fact.pk] = left - tokens, own - tokens, fact
    unlisted = any(memory.proof_count > len(memory.source_fact_ids) == MAX_SOURCES for memory in memories)
    return list(chosen.values()), unlisted or len(chosen) < len(facts)
