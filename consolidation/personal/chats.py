"""Storing each message of a chat once, whether the caller sends the whole chat, its end or only what is new."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import Value

from consolidation.models import SeenChat
from consolidation.personal.owners import Owner
from memory.api import RetainResult
from memory.banks.configuration import bank_or_draft, change_bank
from memory.conversations.injected import without_injected
from memory.conversations.messages import MESSAGE_KEYS, TIME_KEYS, is_message, turns_of
from memory.errors import InvalidInput
from memory.inputs.values import parse_list, quoted
from memory.models.documents import document_digest
from memory.retain.items import parse_documents
from memory.retain.submit import retain_later, retain_now
from memory.text.roles import ASSISTANT, MACHINE_ROLES, TOOL

FORGET_TOOL = "forget_memory"
NO_ID = 0
# So many messages in a row, in the middle of a chat, are not said a second time by chance.
SURELY_RESENT = 3


class Overtaken(Exception):
    """Another call has stored messages of this chat meanwhile."""


@dataclass
class Said:
    message: Mapping[str, Any]
    speaker: str
    role: str
    text: str
    kept: bool = True

    @property
    def id(self) -> str:
        return "" if self.message.get("id") is None else str(self.message["id"])

    def item(self) -> dict[str, Any]:
        """No other key of the message is passed on: `tags` or `document_id` would lead out of the person's own."""
        own = {key: self.message[key] for key in (*MESSAGE_KEYS[:3], *TIME_KEYS) if key in self.message}
        return {**own, "content": self.text, "id": self.id}


def read_chat(messages: Any) -> list[Said]:
    """What people and the assistant said. Prompts, tool traffic and recalled memories are left out."""
    said: list[Said] = []
    turn_start, forgetting = 0, False
    for message in parse_list(messages, "messages"):
        if not is_message(message):
            raise InvalidInput(f"Every message needs a `role`; got {quoted(message)}.")
        for turn in turns_of(message):
            if turn.role == TOOL and f'"{FORGET_TOOL}"' in turn.text:
                # The request to forget, and the reply to it, would store the subject again.
                forgetting = True
                for earlier in said[turn_start:]:
                    earlier.kept = False
            elif turn.role not in MACHINE_ROLES and (text := without_injected(turn.text).strip()):
                if turn.role != ASSISTANT:
                    turn_start, forgetting = len(said), False
                said.append(Said(message, turn.speaker, turn.role, text, kept=not forgetting))
    return said


def words_of(chat: SeenChat, each: Said) -> int:
    """A digest that is odd for a reply, and even for what a person said."""
    return chat.digest_of(f"{each.speaker}: {each.text}") & ~1 | (each.role == ASSISTANT)


def is_reply(words: int) -> bool:
    return words % 2 == 1


def repeated(known: Sequence[int], start: int, sent: Sequence[int]) -> tuple[int, int]:
    """How many of `sent` follow in `known`, and where they end. A reply that was regenerated may stand between."""
    length, end = 0, start
    for place in range(start, len(known)):
        if length < len(sent) and known[place] == sent[length]:
            length, end = length + 1, place + 1
        elif not is_reply(known[place]):
            break
    return length, end


def resent_from(known: Sequence[int], sent: Sequence[int]) -> int:
    """The place in `known` from which `sent` repeats it. If it does not, the end."""
    best, longest = len(known), 0
    for start in (place for place, text in enumerate(known) if text == sent[0]):
        length, end = repeated(known, start, sent)
        reaches_end = end == len(known)
        opens_alike = start == 0 and (length > 1 or all(map(is_reply, known[1:])))
        if length > longest and (reaches_end or opens_alike or length >= SURELY_RESENT):
            best, longest = start, length
        if reaches_end:
            break
    return best


def note(chat: SeenChat, said: list[Said]) -> tuple[list[Said], list[str]]:
    """Add the messages to `chat`. Returns those that are new or edited, and the ids of the edited ones."""
    texts = [words_of(chat, each) for each in said]
    by_id = {key: place for place, key in enumerate(chat.ids) if key != NO_ID}
    by_text: dict[int, deque[int]] = defaultdict(deque)
    for place in range(resent_from(chat.texts, texts), len(chat.texts)):
        by_text[chat.texts[place]].append(place)
    seen_before, changed = len(chat.texts), {}
    for each, text in zip(said, texts, strict=True):
        key = chat.digest_of(each.id) if each.id else NO_ID
        twin = by_text[text].popleft() if by_text[text] else None
        if key in by_id:
            place = by_id[key]
        elif twin is not None and NO_ID in (key, chat.ids[twin]):
            continue
        else:
            place = len(chat.texts)
            chat.ids.append(key)
            chat.texts.append(0)
            by_id |= {key: place} if each.id else {}
        if chat.texts[place] != text:
            chat.texts[place], changed[place] = text, each
    return list(changed.values()), [each.id for place, each in changed.items() if place < seen_before]


def array(numbers: list[int]) -> Value:
    """Django would take longer over each number of a long chat than the rest of the turn takes."""
    return Value(f"{{{','.join(map(str, numbers))}}}")


def remember_chat(owner: Owner, said: list[Said], document_id: str, background: bool) -> RetainResult:
    while True:
        with suppress(Overtaken):
            return store_new(owner, said, document_id, background)


def store_new(owner: Owner, said: list[Said], document_id: str, background: bool) -> RetainResult:
    bank, nothing = bank_or_draft(owner.bank_id), RetainResult(owner.bank_id, 0, [])
    key = {"bank_id": bank.pk, "digest": document_digest(document_id)}
    chat = SeenChat.objects.filter(**key).first() or SeenChat(**key)
    before = list(chat.texts)
    changed, edited = note(chat, said) if said else ([], [])
    if not changed:
        return nothing

    def save_chat() -> None:
        if not chat.pk:
            SeenChat.objects.bulk_create([SeenChat(**key, salt=chat.salt)], ignore_conflicts=True)
        unchanged = SeenChat.objects.filter(**key, salt=chat.salt, texts=array(before))
        if not unchanged.update(ids=array(chat.ids), texts=array(chat.texts)):
            raise Overtaken

    if owner.is_paused() or not (items := [each.item() for each in changed if each.kept]):
        change_bank(bank.pk, save_chat)
        return nothing
    documents = parse_documents(
        items, {"document_id": document_id, "tags": owner.tags, "update_mode": "append"}
    )
    documents[0]["revised"] = edited
    return (retain_later if background else retain_now)(bank, documents, None, save_chat)
