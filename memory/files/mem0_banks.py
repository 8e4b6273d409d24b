"""Mem0's export as a bank for each user. A memory is a document, so pages and later exports add to each other."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable

from memory.banks.configuration import bank_or_draft
from memory.errors import InvalidInput
from memory.files.load import FilesResult, send
from memory.files.read import PLACING, EmptyFile, read_items
from memory.files.records import Record
from memory.files.source import Source
from memory.files.spool import CALL_ROWS
from memory.text.roles import ASSISTANT, USER


def retain_by_user(
    sources: Iterable[Source],
    *,
    prefix: str,
    others: str,
    background: bool,
    skip_bad: bool,
    warn: Callable[[str], None],
) -> list[FilesResult]:
    """Every memory and bank id is checked before the first write. `others` takes what belongs to no user."""
    by_user: dict[str | None, dict[str, Record]] = defaultdict(dict)
    for source in sources:
        source.format = "mem0"
        try:
            for item in read_items(source, (lambda error: warn(f"Skipped {error}")) if skip_bad else None):
                user = item["part"] if f"user:{item.get('part')}" in item["tags"] else None
                memory = as_document(item, user)
                by_user[user][memory["document_id"]] = memory
        except EmptyFile as error:  # A user with no memories.
            warn(str(error))
    banks = {user: bank_of(user, prefix) if user else bank_or_draft(others).pk for user in by_user}
    if not banks:
        raise InvalidInput("No file has any memories; there is nothing to retain.")
    if len(set(banks.values())) < len(banks):
        raise InvalidInput("Two owners would share a bank. Change --prefix or --others.")
    results = []
    for user, documents in by_user.items():
        results.append(FilesResult(banks[user]))
        items = list(documents.values())
        for start in range(0, len(items), CALL_ROWS):
            send(items[start : start + CALL_ROWS], results[-1], background)
    return results


def as_document(item: Record, user: str | None) -> Record:
    name = item["metadata"].get("id") or hashlib.sha256(ascii(item).encode()).hexdigest()[:32]
    memory = {key: value for key, value in item.items() if key not in PLACING}
    if user:  # Like what they say from now on, which can then replace it: no tag, and the chat's own role.
        role = ASSISTANT if item["metadata"].get("role") == ASSISTANT else USER
        words = item["content"].removeprefix(f"{item['speaker']}: ")
        memory |= {"content": f"{role.title()}: {words}", "speaker": role.title(), "role": role, "tags": []}
    return memory | {"document_id": f"mem0:{name}"}


def bank_of(user: str, prefix: str) -> str:
    try:
        return bank_or_draft(prefix + user).pk
    except InvalidInput as error:
        raise InvalidInput(f"The user {user!r} cannot have the bank {prefix + user!r}. {error}") from None
