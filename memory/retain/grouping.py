"""Which passages an LLM reads in one call."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from memory.models import Bank, Passage
from memory.retain.recipes import Recipe, recipe_for
from memory.text.words import count_tokens

GROUP_TOKENS = 1000
GROUP_PASSAGES = 12

Group = tuple[Recipe, list[Passage]]


def groups(bank: Bank, passages: Sequence[Passage]) -> Iterator[Group]:
    recipes = {name: recipe_for(bank, name) for name in {passage.strategy for passage in passages}}
    for _, alike in groupby(passages, _setting):
        group: list[Passage] = []
        for passage in alike:
            recipe = recipes[passage.strategy]
            if group and not _has_room(group, passage, recipe.chunk_size):
                yield recipe, group
                group = []
            group.append(passage)
        yield recipe, group


def _setting(passage: Passage) -> object:
    """Passages read together lend each other names, so they must share a document and a scope."""
    scope = passage.tags, passage.observation_scopes, passage.key
    return passage.document.external_id, scope, passage.context, passage.strategy


def _has_room(group: list[Passage], passage: Passage, chunk_size: int | None) -> bool:
    if chunk_size:
        return sum(len(each.spoken_text) for each in (*group, passage)) <= chunk_size
    return len(group) < GROUP_PASSAGES and sum(count_tokens(p.spoken_text) for p in group) <= GROUP_TOKENS
