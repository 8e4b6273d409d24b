"""Recognising text that an earlier release stored, and cut or read differently.

Retained again, it keeps its passages, and with them its facts and their corrections.
"""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator

from django.db.models import Q

from memory.models import MemoryUnit, Passage
from memory.retain.cutting import CUT_VERSION

CORRECTED = Q(edited_at__isnull=False) | Q(invalidated_at__isnull=False)
SPEAKER_PREFIX = re.compile(r"\A[^:\n]{1,64}: ")
# Columns that the first release did not read as the time. It kept them as metadata, or in the text of a whole row.
UNREAD_TIMES = ("ts", "timestamp_ms")
UNREAD_TIME_CELL = re.compile(r"\A(?:ts|timestamp ms): [^;]*; |; (?:ts|timestamp ms): [^;]*")


def with_earlier_cuts(old: list[Passage], new: list[Passage]) -> Iterator[tuple[Passage, Passage | None]]:
    """The passages that the document is to have, each with the earlier release's passage to keep for it."""
    earlier = [passage for passage in old if passage.cut_version < CUT_VERSION and passage.extracted]
    if not earlier:
        yield from ((passage, None) for passage in new)
        return
    whole: dict[Hashable, deque[list[Passage]]] = defaultdict(deque)
    for item in items_of(earlier):
        whole[item_key(item)].append(item)
    paired = [(item, twins.popleft() if (twins := whole[item_key(item)]) else []) for item in items_of(new)]

    corrected = set(
        MemoryUnit.objects.filter(CORRECTED, passage__in=earlier).values_list("passage", flat=True)
    )
    single: dict[str, deque[Passage]] = defaultdict(deque)
    for passage in (passage for items in whole.values() for item in items for passage in item):
        single[bare_words(passage)].append(passage)

    for item, stored in paired:
        for passage in stored:
            yield restated(passage, item[0]), passage
        for passage in [] if stored else item:
            alike = single[bare_words(passage)]
            kept = alike and (alike[0].pk in corrected or same_setting(alike[0], passage))
            if kept and has_unread_time(alike[0]):  # The next rerun must find it so too.
                passage.text, passage.metadata = alike[0].text, alike[0].metadata | passage.metadata
            yield passage, alike.popleft() if kept else None


def items_of(passages: list[Passage]) -> list[list[Passage]]:
    items: list[list[Passage]] = []
    for passage in passages:
        if passage.starts_item or not items:
            items.append([])
        items[-1].append(passage)
    return items


def item_key(item: list[Passage]) -> Hashable:
    """The time is the item's own, which an earlier release gave to every turn in it."""
    first = item[0]
    time = first.timestamp if first.cut_version < CUT_VERSION else first.item_timestamp
    return (
        "".join(passage.text for passage in item),
        first.context,
        time,
        first.fact_type,
        repr(first.entities),
    )


def bare_words(passage: Passage) -> str:
    """What stays the same when a file's reader learns to name the speaker, or breaks lines elsewhere."""
    return " ".join(SPEAKER_PREFIX.sub("", UNREAD_TIME_CELL.sub("", passage.text.strip())).split())


def same_setting(old: Passage, new: Passage) -> bool:
    names = ("context", "fact_type", "entities", *(() if has_unread_time(old) else ("timestamp",)))
    return all(getattr(old, name) == getattr(new, name) for name in names)


def has_unread_time(old: Passage) -> bool:
    kept = UNREAD_TIME_CELL.search(old.text) or not old.metadata.keys().isdisjoint(UNREAD_TIMES)
    return bool(kept) and not old.timestamp


def restated(old: Passage, new: Passage) -> Passage:
    """`old`'s slice of the text, with the tags and other attributes that its item has now."""
    passage = Passage(
        **{field.attname: getattr(new, field.attname) for field in Passage._meta.concrete_fields}
    )
    passage.text, passage.starts_item = old.text, old.starts_item
    return passage
