"""Forgetting: the text goes, with all that was derived from it, and its ids and tags leave the records."""

import uuid
from collections.abc import Sequence
from datetime import date, datetime

from memory.banks.configuration import get_bank
from memory.erasing.erasure import ForgetResult, erase
from memory.erasing.names import ByEntity
from memory.erasing.selection import Before, ByDocuments, ByIds, ByTags, Selection, Tags
from memory.errors import InvalidInput
from memory.models import Bank

Ids = Sequence[uuid.UUID | str] | None


def forget(
    bank_id: str,
    *,
    document_id: str | None = None,
    document_ids: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    tags_match: str = "all",
    memory_ids: Ids = None,
    before: datetime | date | str | None = None,
    entity: str | None = None,
    include_ids: Ids = None,
    exclude_ids: Ids = None,
    within: Sequence[str] | None = None,
    dry_run: bool = False,
    if_unchanged: str | None = None,
    background: bool = False,
) -> ForgetResult:
    """Erase documents, what carries `all` (or `any`) of the tags, the given memories, what was said `before` a
    time, or what mentions an `entity`. `within` confines any of these to what carries all of its tags.

    Matching nothing is no error, and changes nothing. Given a dry run's `fingerprint` as `if_unchanged`, it
    erases what that run matched or raises Conflict. With `background`, the facts leave recall now, and an
    operation erases them.
    """
    choices = (document_id, document_ids, memory_ids, before, tags if entity is None else entity)
    if sum(given is not None for given in choices) != 1:
        raise InvalidInput(
            "Give exactly one of document_id, document_ids, tags, memory_ids, before and entity. "
            "Only an entity can be combined with tags."
        )
    bank = get_bank(bank_id)
    Tags.parse(tags, tags_match)  # A wrong `tags_match` is refused even where nothing would use it.
    if tags is not None or entity is not None or include_ids or exclude_ids:
        selection = select_person(bank, tags, tags_match, entity, include_ids, exclude_ids)
    elif memory_ids is not None:
        selection = ByIds(bank, memory_ids)
    elif before is not None:
        selection = Before(bank, before)
    else:
        selection = ByDocuments(bank, document_ids if document_id is None else [document_id])
    if not selection.named:
        raise InvalidInput(f"The list of {selection.kind} is empty.")
    if within is not None:
        if selection.within:
            raise InvalidInput("Confine an entity with tags or with within, not both.")
        selection.within = Tags.parse(within)
    return erase(selection, dry_run=dry_run, if_unchanged=if_unchanged, background=background)


def select_person(
    bank: Bank,
    tags: Sequence[str] | None = None,
    tags_match: str = "all",
    entity: str | None = None,
    include_ids: Ids = None,
    exclude_ids: Ids = None,
) -> Selection:
    """By their tags, their name or both. An export of one person chooses what `forget` would."""
    tagged = Tags.parse(tags, tags_match)
    if entity is None and (include_ids or exclude_ids):
        raise InvalidInput("include_ids and exclude_ids adjust an entity's facts, so they need an entity.")
    if tags is not None and not tagged.names:
        raise InvalidInput("The list of tags is empty.")
    if entity is None:
        return ByTags(bank, tagged)
    selection = ByEntity(bank, entity, include_ids, exclude_ids)
    selection.within = None if tags is None else tagged
    return selection
