"""Cutting text out of retains that wait, run, failed or were cancelled. The caller holds the bank's lock."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from memory.erasing.copies import Quotations
from memory.erasing.selection import ByDocuments, Selection
from memory.models import Bank, Passage
from memory.retain.cutting import cut
from memory.retain.erased import erased_from, note_erased, without_erased
from memory.retain.items import Item, Submitted
from memory.retain.payload import edit_waiting


class Divided(NamedTuple):
    item: Item
    going: list[Item]
    staying: list[Item]


def items_of(passages: list[Passage]) -> list[list[Passage]]:
    items: list[list[Passage]] = []
    for passage in passages:
        if passage.starts_item or not items:
            items.append([])
        items[-1].append(passage)
    return items


def divide(selection: Selection, entry: Submitted, submitted_at: datetime) -> Iterator[Divided]:
    """What goes and what stays of each item of a queued document."""
    by_item = items_of(cut(selection.bank, entry, submitted_at)) if selection.reads_queued_passages else []
    for number, item in enumerate(entry["items"]):
        passages = by_item[number] if by_item else []
        if selection.within and not selection.within.are_on(item):
            yield Divided(item, [], [item])
        elif selection.takes_item(entry["document_id"], item):
            yield Divided(item, [item], [])
        elif going := [passage for passage in passages if selection.takes_passage(passage)]:
            staying = [passage for passage in passages if not selection.takes_passage(passage)]
            yield Divided(item, as_items(item, going), as_items(selection.cleaned(item), staying))
        else:
            yield Divided(item, [], [selection.cleaned(item)])


def as_items(item: Item, passages: list[Passage]) -> list[Item]:
    """Some passages of an item. A chat's JSON or markers would not survive the cut, so each turn becomes an item."""
    if not any(passage.speaker or passage.timestamp != passage.item_timestamp for passage in passages):
        text = "".join(passage.text for passage in passages)
        return [item | {"content": text}] if text.strip() else []
    items = []
    for passage in passages:
        speaker = passage.speaker or passage.role.title()
        turn = item | {"speaker": speaker, "role": passage.role, "title": passage.heading}
        turn["content"] = f"{speaker}: {passage.said}" if speaker else passage.said
        turn["timestamp"] = passage.local_time.isoformat() if passage.timestamp else None
        items += [turn] if passage.said else []
    return items


def cut_chosen(selection: Selection, quotations: Quotations) -> tuple[int, set[str]]:
    """Returns how many waiting items lost text, and the ids of the documents that were left none."""
    bank, touched, emptied = selection.bank, 0, set()

    def edit(entry: Submitted, submitted_at: datetime) -> None:
        nonlocal touched
        parts = list(divide(selection, entry, submitted_at))
        touched += sum(part.staying != [part.item] for part in parts)
        entry["items"] = [item for part in parts for item in part.staying]
        going = [item for part in parts for item in part.going]
        quotations.look_for(item["content"] for item in going)
        if going and not selection.takes_whole_documents:
            digests = note_erased(bank.pk, cut(bank, entry | {"items": going}, submitted_at))
            entry["cut"] = [*entry["cut"], *digests]
        if not entry["items"]:
            emptied.add(entry["document_id"])

    exact = isinstance(selection, ByDocuments) and not selection.forgets
    edit_waiting(bank.pk, edit, selection.named if exact else None)
    return touched, emptied


def cut_erased(bank: Bank) -> tuple[int, set[str]]:
    """A queued replace repeats its document, with the passages just erased. An append says something anew."""
    touched, emptied = 0, set()

    def edit(entry: Submitted, submitted_at: datetime) -> None:
        nonlocal touched
        name = entry["document_id"]
        if entry["append"] or not (erased := erased_from(bank.pk, [name]).get(name)):
            return
        sent = cut(bank, entry, submitted_at)
        by_item, before = items_of(sent), {passage: erased.digest_of(passage) for passage in sent}
        stored = list(bank.passages.filter(document__external_id=name).order_by("position"))
        kept = {p: erased.digest_of(p) for p in without_erased(erased, stored, sent, entry["cut"])}
        items = []
        for item, passages in zip(entry["items"], by_item, strict=True):
            whole = all(kept.get(passage) == before[passage] for passage in passages)
            items += [item] if whole else as_items(item, [p for p in passages if p in kept])
            touched += not whole
        if gone := Counter(before.values()) - Counter(kept.values()):
            entry["items"], entry["cut"] = items, [*entry["cut"], *gone.elements()]
        if not items:
            emptied.add(name)

    edit_waiting(bank.pk, edit)
    return touched, emptied
