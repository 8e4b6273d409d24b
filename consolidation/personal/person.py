"""One person's memory, for an assistant that has many users."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from typing import IO, Any

from consolidation.archive.export import export_bank
from consolidation.context.block import Context, context
from consolidation.models import Pause
from consolidation.personal import tools
from consolidation.personal.chats import read_chat, remember_chat
from consolidation.personal.entries import NOTE, Remembered, by_ids
from consolidation.personal.owners import Owner
from consolidation.personal.profile import profile
from consolidation.personal.subjects import about
from memory.api import RetainResult, forget, recall, retain, update_memory
from memory.banks.configuration import change_bank
from memory.banks.locking import NoSuchBank
from memory.conf import conf
from memory.erasing.delete import forget_everything
from memory.erasing.selection import parse_memory_ids
from memory.errors import InvalidInput, NotFound
from memory.host.threads import asynchronous
from memory.inputs.values import parse_count, parse_list, parse_tags, parse_text, parse_uuid, quoted
from memory.recall.request import Asked

MAX_CHAT_ID = 400
NOTHING_HELD = b"Nothing is stored about you.\n"


class Memory:
    """It writes and erases only in `bank_id`, and there only what carries all of `tags`.

    `also_read` names other banks that `context` draws on, or maps each to its tags. Making one runs no query.
    """

    def __init__(
        self,
        bank_id: str,
        *,
        tags: Sequence[str] | None = None,
        also_read: Sequence[str] | Mapping[str, Sequence[str] | None] = (),
    ) -> None:
        self.bank_id = parse_text(bank_id, "The bank id")
        self.tags = None if tags is None else parse_tags(tags)
        if self.tags == []:
            raise InvalidInput("The list of tags is empty. Leave it out if the whole bank is this person's.")
        if not isinstance(also_read, Mapping):
            also_read = dict.fromkeys(parse_list(also_read, "also_read"))
        if self.bank_id in also_read:
            raise InvalidInput(f"also_read names {quoted(bank_id)}, which is the person's own bank.")
        self.owner = Owner(self.bank_id, self.tags)
        self.readable = {self.bank_id: self.tags, **also_read}

    def __repr__(self) -> str:
        return f"Memory({self.bank_id!r}, tags={self.tags!r})"

    def context(self, query: Asked, **options: Any) -> Context:
        """Text for a prompt, given the chat's messages or a question. It takes the options of `context`."""
        return context(self.readable, query, **options)

    def remember(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        chat_id: str | int | uuid.UUID | None = None,
        background: bool | None = None,
    ) -> RetainResult:
        """Store those messages of the chat that are new. A known `id` with other words replaces that message.

        With an LLM the work is left to the workers, unless `background` is False.
        """
        name = parse_text(str(uuid.uuid4() if chat_id is None else chat_id), "chat_id", limit=MAX_CHAT_ID)
        later = conf.uses_llm if background is None else background
        return remember_chat(self.owner, read_chat(messages), name + self.owner.suffix, later)

    def add(self, text: str) -> RetainResult:
        """Store a note. It is always part of the profile, and is stored during a pause too."""
        name = f"{NOTE}{uuid.uuid4()}"
        return retain(self.bank_id, parse_text(text, "The text"), document_id=name, tags=self.tags)

    def profile(self, *, limit: int = 500) -> list[Remembered]:
        """What holds now about the person: instructions, constraints, facts and events, the latest first."""
        return profile(self.owner, parse_count(limit, "limit"))

    def search(self, query: Asked, *, limit: int = 20) -> list[Remembered]:
        """The person's own memories that match, best first."""
        found = recall({self.bank_id: self.tags}, query, types=["world", "experience"], limit=limit)
        return by_ids(self.owner, [result.id for result in found.results if not result.weak])

    def about(self, subject: str) -> list[Remembered]:
        """What was said of a subject, in any words and by either side, for the person to confirm."""
        return by_ids(self.owner, about(self.owner, parse_text(subject, "The subject")))

    def correct(self, memory_id: uuid.UUID | str, text: str) -> None:
        if not self.owner.facts().filter(pk=parse_uuid(memory_id, "The memory id")).exists():
            raise NotFound(f"This person has no memory {memory_id}.")
        update_memory(self.bank_id, memory_id, text=text)

    def forget(self, ids: Sequence[uuid.UUID | str]) -> int:
        """Erase these memories, and return how many went. Those of anyone else are passed over."""
        with suppress(NoSuchBank):
            if chosen := parse_memory_ids(ids, "ids"):
                # A message goes with any fact that an LLM drew from it. By its own id it would take them all.
                named = self.owner.facts().filter(pk__in=chosen)
                drawn_from = named.filter(search_only=False).values("passage")
                along = named.filter(search_only=True, passage__in=drawn_from).values_list("pk", flat=True)
                rest = sorted(set(chosen) - set(along))
                return forget(self.bank_id, memory_ids=rest, within=self.tags).facts
        return 0

    def forget_everything(self) -> None:
        with suppress(NoSuchBank):
            if self.tags:
                forget(self.bank_id, tags=self.tags)
            else:
                forget_everything(self.bank_id)

    def export(self, stream: IO[bytes]) -> None:
        """Write all that is held about the person, as UTF-8 text for them to read."""
        try:
            export_bank(self.bank_id, stream, tags=self.tags, readable=True)
        except NoSuchBank:
            stream.write(NOTHING_HELD)

    def pause(self) -> None:
        """What is said from now until `resume` is never stored, even if its chat is sent again later."""
        change_bank(
            self.bank_id, lambda: Pause.objects.get_or_create(bank_id=self.bank_id, digest=self.owner.digest)
        )

    def resume(self) -> None:
        Pause.objects.filter(bank_id=self.bank_id, digest=self.owner.digest).delete()

    def is_paused(self) -> bool:
        return self.owner.is_paused()

    def tools(self, *, read_only: bool = False, max_tokens: int = 1000) -> list[Callable[..., str]]:
        """`search_memory`, `save_memory` and `forget_memory`, as plain functions for an agent's model."""

        def save(text: str) -> None:
            if self.is_paused():
                raise InvalidInput("The user has paused remembering.")
            self.add(text)

        search = tools.search_tool(self.readable, max_tokens)
        return [search] if read_only else [search, tools.save_tool(save), tools.forget_tool(self)]

    async def atools(self, **options: Any) -> list[Callable[..., Any]]:
        """The same tools as coroutine functions, for a framework that would call them on its event loop."""
        return [wraps(tool)(asynchronous(tool)) for tool in self.tools(**options)]

    acontext = asynchronous(context)
    aremember = asynchronous(remember)
    aadd = asynchronous(add)
    aprofile = asynchronous(profile)
    asearch = asynchronous(search)
    aabout = asynchronous(about)
    acorrect = asynchronous(correct)
    aforget = asynchronous(forget)
    aforget_everything = asynchronous(forget_everything)
    aexport = asynchronous(export)
    apause = asynchronous(pause)
    aresume = asynchronous(resume)
    ais_paused = asynchronous(is_paused)
