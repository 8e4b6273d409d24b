"""Cutting a submitted document into passages, whose texts join up into exactly what was handed in."""

import json
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from django.utils.timezone import get_current_timezone

from memory.conversations.dialogue import label_of
from memory.conversations.injected import split_injected
from memory.conversations.transcripts import find_turns, with_sender
from memory.conversations.turns import Turn
from memory.models import Bank, Document, Passage
from memory.retain.items import Item, Submitted
from memory.text.chunking import FRONT_MATTER, chunk
from memory.text.roles import MACHINE_ROLES, SYSTEM

JSON_ESCAPE = re.compile(r'\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]')
WIKI_LINK = re.compile(r"\[\[([^\[\]|\n\"{]{1,200})(?:\|([^\[\]\n]{1,200}))?\]\]")


@dataclass(frozen=True)
class Piece:
    """A slice of an item's content, and what is said in it."""

    text: str
    turn: Turn
    heading: str = ""


def cut(bank: Bank, submitted: Submitted, submitted_at: datetime) -> list[Passage]:
    document = Document(bank_id=bank.pk, external_id=submitted["document_id"])
    known = speakers_of(submitted["items"])
    passages = []
    for item in submitted["items"]:
        for number, piece in enumerate(pieces_of(item, known)):
            when = said_at(piece.turn, item)
            clock = when or submitted_at.astimezone(get_current_timezone())
            passage = Passage(
                bank_id=bank.pk,
                document=document,
                text=piece.text,
                starts_item=number == 0,
                speaker=piece.turn.speaker,
                role=piece.turn.role,
                heading=piece.heading,
                fact_type=item["fact_type"],
                key=item["key"],
                strategy=item["strategy"],
                context=item["context"],
                timestamp=when,
                utc_offset=int((clock.utcoffset() or timedelta()).total_seconds()),
                tags=item["tags"],
                metadata=item["metadata"],
                observation_scopes=item["observation_scopes"],
                entities=item["entities"],
                created_at=submitted_at,
            )
            passage.item_timestamp = said_at(Turn(""), item)
            if passage.holds_facts and passage.said != piece.turn.text:
                passage.words = piece.turn.text
            passages.append(passage)
    return passages


def said_at(turn: Turn, item: Item) -> datetime | None:
    given = datetime.fromisoformat(item["timestamp"]) if item["timestamp"] else None
    if turn.time and not turn.time.tzinfo:
        return turn.time.replace(tzinfo=given.tzinfo if given else UTC)
    return turn.time or given


def speakers_of(items: list[Item]) -> set[str]:
    """Those who plainly speak in one item are speakers in the others too, however little they say there."""
    labels = (label_of(item["content"][:1000]) for item in items if len(items) > 1)
    return {label.name for label in labels if label and label.personal}


def pieces_of(item: Item, known: Collection[str] = ()) -> list[Piece]:
    content = item["content"]
    if speaker := item["speaker"]:
        turns = [(0, with_sender(Turn(content.removeprefix(f"{speaker}:"), speaker, item["role"])))]
    elif (front := FRONT_MATTER.match(content)) and (body := content[front.end() :]).strip():
        turns = [
            (0, Turn("", role=SYSTEM)),
            *((front.end() + at, turn) for at, turn in find_turns(body, known)),
        ]
    else:
        turns = find_turns(content, known)
    ends = [*(start for start, _ in turns[1:]), len(content)]
    return [
        piece
        for (start, turn), end in zip(turns, ends, strict=True)
        for piece in located(list(cut_turn(turn, item["title"])), content[start:end], turn)
    ]


def cut_turn(turn: Turn, title: str) -> Iterator[Piece]:
    if turn.role in MACHINE_ROLES:
        return
    for text, injected in split_injected(turn.text):
        if injected:
            yield Piece(text, Turn("", role=SYSTEM, time=turn.time))
            continue
        for part in chunk(text, title):
            yield Piece(part.text, replace(turn, text=WIKI_LINK.sub(linked_name, part.words)), part.heading)


def linked_name(link: re.Match[str]) -> str:
    """[[Wren Tallis|Wren]] reads "Wren Tallis", and [[Wren Tallis|my neighbour]] keeps both."""
    target, shown = link[1], link[2] or link[1]
    if target != target.strip() or not re.search(r"[^\W\d]", target):  # A shell's test, or a matrix.
        return link[0]
    return target if shown in target else f"{shown} ({target})"


def located(pieces: list[Piece], source: str, turn: Turn) -> Iterator[Piece]:
    """The pieces of a turn, each with its slice of `source`, in which the turn has a label, markers or JSON.

    Forgetting a fact erases its passage, so the words of one passage must not lie in the slice of another.
    """
    if not pieces:
        yield Piece(source, replace(turn, role=turn.role if turn.role in MACHINE_ROLES else SYSTEM))
        return
    starts = [0]
    if len(pieces) > 1:
        view = Unescaped(source, escaped=turn.text not in source)
        at = max(view.text.rfind(turn.text), 0)
        for number, piece in enumerate(pieces):
            opening = piece.text.strip().partition("\n\n")[0]
            found = view.text.find(opening, at)
            if number:
                starts.append(view.source_offset(max(found, at)))
            at = found + len(opening) if found >= 0 else at
    for piece, start, end in zip(pieces, starts, [*starts[1:], len(source)], strict=True):
        yield replace(piece, text=source[start:end])


class Unescaped:
    """JSON with its escapes resolved, and the way back from an offset in that to one in the JSON."""

    def __init__(self, source: str, escaped: bool) -> None:
        self.offsets, self.saved = [0], [0]
        self.text = JSON_ESCAPE.sub(self.resolve, source) if escaped else source

    def resolve(self, escape: re.Match[str]) -> str:
        try:
            character = json.loads(f'"{escape[0]}"')
        except ValueError:
            return escape[0]
        self.saved.append(self.saved[-1] + len(escape[0]) - len(character))
        self.offsets.append(escape.end() - self.saved[-1])
        return character

    def source_offset(self, offset: int) -> int:
        return offset + self.saved[bisect_right(self.offsets, offset) - 1]
