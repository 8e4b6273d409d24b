"""What an LLM is shown of each passage, and which passages it reads in one call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from memory.kinds import Kind, classify
from memory.models import Bank, Passage
from memory.retain.comparing import EARLIER_TURNS
from memory.retain.recipes import Recipe, recipe_for
from memory.text.roles import ASSISTANT
from memory.text.sentences import sentence_spans
from memory.text.words import count_tokens

GROUP_TOKENS = 1200
GROUP_PASSAGES = 40
EARLIER_CHARACTERS = 160
SURELY, LIKELY = 0.8, 0.5


@dataclass(frozen=True)
class Shown:
    passage: Passage
    said: str  # What the model reads of it, which may be nothing.
    earlier: list[Passage]  # The turns before it.
    worth_a_call: bool = True

    @property
    def text(self) -> str:
        return ": ".join(filter(None, (self.passage.speaker, self.passage.heading, self.said)))


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)] or [text]


def ending(passage: Passage) -> str:
    return ": ".join(filter(None, (passage.speaker, passage.said[-EARLIER_CHARACTERS:])))


def groups(bank: Bank, passages: Sequence[Passage]) -> Iterator[tuple[Recipe, list[Shown]]]:
    recipes = {name: recipe_for(bank, name) for name in {passage.strategy for passage in passages}}
    for _, alike in groupby(passages, _setting):
        group: list[Shown] = []
        for passage in alike:
            recipe = recipes[passage.strategy]
            shown = _shown(passage, _earlier(passage, group[-1] if group else None), recipe)
            if group and not _has_room(group, shown, recipe.chunk_size):
                yield recipe, group
                group = []
            group.append(shown)
        yield recipe, group


def _setting(passage: Passage) -> object:
    """Passages read together lend each other names, so they must share a document and a scope."""
    scope = passage.tags, passage.observation_scopes, passage.key
    return passage.document.external_id, scope, passage.context, passage.strategy


def _earlier(passage: Passage, last: Shown | None) -> list[Passage]:
    """Of a turn. A passage that a person corrected still has its old words, so it is not shown."""
    if not passage.speaker:
        return []
    if passage.earlier is not None:
        before = passage.earlier
    elif last and last.passage.position <= passage.position <= last.passage.position + 1:
        before = [*last.earlier, last.passage]
    else:
        places = passage.position - EARLIER_TURNS, passage.position - 1
        stored = Passage.objects.filter(document=passage.document.pk, position__range=places)
        before = list(stored.order_by("position")) if passage.document.pk else []
    usable = (each for each in before[-EARLIER_TURNS:] if each.holds_facts and not each.corrected)
    return [each for each in usable if set(each.tags) <= set(passage.tags)]


def _shown(passage: Passage, earlier: list[Passage], recipe: Recipe) -> Shown:
    """Filler is not sent, unless it answers a question. What is left out stays searchable."""
    sentences = sentences_of(passage.said)
    kinds = classify(sentences)
    if passage.role == ASSISTANT and recipe.mode == Bank.Extraction.FACTS:
        # An assistant writes most of a chat, and its general advice says nothing of anyone.
        tells = kinds[:, [Kind.ADVICE, Kind.DENIAL, Kind.FILLER, Kind.REQUEST]].sum(axis=1) < LIKELY
        told = [each for each, kept in zip(sentences, tells, strict=True) if kept and not _asks(each)]
        return Shown(passage, " ".join(told + sentences[-1:] * _asks(sentences[-1])), earlier, bool(told))
    answers = any(turn.speaker != passage.speaker and _asks(ending(turn)) for turn in earlier[-1:])
    if kinds[:, Kind.FILLER].min() >= SURELY and not answers:
        return Shown(passage, "", earlier, worth_a_call=False)
    return Shown(passage, passage.said, earlier)


def _asks(text: str) -> bool:
    return not {"?", "\N{FULLWIDTH QUESTION MARK}"}.isdisjoint(text)


def _has_room(group: list[Shown], shown: Shown, chunk_size: int | None) -> bool:
    texts = [each.text for each in group if each.said]
    if chunk_size:
        return sum(map(len, [*texts, shown.text])) <= chunk_size
    return len(texts) < GROUP_PASSAGES and sum(map(count_tokens, texts)) <= GROUP_TOKENS
