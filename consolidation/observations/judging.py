"""Whether two facts say the same, or the later replaces the earlier, by their wording and the local model."""

import re
from collections import Counter
from functools import cached_property, lru_cache

import numpy as np

from memory.models import MemoryUnit
from memory.providers.entailment import EntailmentModel
from memory.providers.spaces import active_space, embed_in
from memory.text.changes import could_replace, cues, is_concrete, tells_change, under_other_headings
from memory.text.claims import SELF, Claim, read_claim, statements
from memory.text.details import is_fixed_date, same_details
from memory.text.filler import without_filler

# What each piece of evidence adds to the log odds of a replacement. `benchmarks.change_weights` fits them.
WEIGHTS = {
    "always": -4.4,
    "same subject": 0.7,
    "new subject": -0.8,
    "about a person": -2.0,
    "ends it": 2.7,
    "same attribute": 3.1,
    "word of change": 1.0,
    "word for now": -0.4,
    "past tense": -0.2,
    "same verb": -2.7,
    "same verb, and a change": 2.2,
    "other verb, and no change": -1.9,
    "verb of many": -1.5,
    "shared word": 1.4,
    "only the value differs": 0.8,
    "closeness": 5.6,
    "contradicts": 1.9,
    "is contradicted": 1.6,
    "implies the old": 0.9,
}
# The log odds that a link needs. Among the many sentences of a chat, more pairs match by chance.
LINK_ODDS = 0.6
LINK_ODDS_IN_CHAT = 1.5
MODEL_EVIDENCE = ("contradicts", "is contradicted", "implies the old")
# Cosines of whole facts, below which they are not compared.
SAME_SIMILARITY = 0.65
REPLACES_SIMILARITY = 0.15
ENTAILED = 0.5  # A probability.
# The model reads 128 tokens, of both sentences together.
MAX_CHARACTERS = 240
MAX_STATEMENTS = 8
# The larger a bank, the more facts are alike without being the same. After so many, the rest are not tried.
MAX_NEAR_MISSES = 2
CACHED = 10_000
SECOND_PERSON = re.compile(r"\byour?\b")
# Some embedding models give any two sentences a high cosine. These show how high.
UNRELATED = ("The kiln needs a new door.", "Owls hunt at dusk.", "Taxes are due in April.")


class Judge:
    def __init__(self, model: EntailmentModel) -> None:
        self.infer = lru_cache(CACHED)(model.infer)
        self.vector = lru_cache(CACHED)(lambda text: embed_in(active_space(), [text])[0].vector)
        self.near_misses: Counter[MemoryUnit] = Counter()

    def same(self, one: MemoryUnit, other: MemoryUnit, similarity: float) -> bool:
        """Each follows from the other. Ask about the facts closest to `other` first."""
        if similarity < SAME_SIMILARITY or one.speaker != other.speaker or of_other_sections(one, other):
            return False
        a, b = sole_claim(one), sole_claim(other)
        if not (a and b and same_details(a, b) and (same_day(one, other) or is_fixed_date(a, b))):
            return False
        if self.near_misses[other] >= MAX_NEAR_MISSES:
            return False
        same = all(self.infer(*pair).entailment >= ENTAILED for pair in ((a.text, b.text), (b.text, a.text)))
        self.near_misses[other] += not same
        return same

    def replaces(self, old: MemoryUnit, new: MemoryUnit, similarity: float) -> bool:
        # What an assistant suggests does not overrule what it was told, nor a guess what keys keep apart.
        if similarity < REPLACES_SIMILARITY or (old.key and new.key) or old.by_assistant != new.by_assistant:
            return False
        if (
            not old.speaker
            and old.document_id
            and (old.document_id, old.mentioned_at) == (new.document_id, new.mentioned_at)
        ):
            return False  # The lines of one text hold together.
        before = main_claim(old)
        if not before or of_other_sections(old, new) or (old.speaker != new.speaker and is_personal(before)):
            return False
        in_chat = not (sole_claim(old) and sole_claim(new))
        return any(self.outweighs(before, after, in_chat) for after in claims(new)[:MAX_STATEMENTS])

    def outweighs(self, old: Claim, new: Claim, in_chat: bool) -> bool:
        """The cheaper evidence comes first, and mostly settles it."""
        if not could_replace(old, new):
            return False
        wording = cues(old, new)
        if in_chat and not (wording["same subject"] and is_concrete(old, new)):
            return False
        needed = LINK_ODDS_IN_CHAT if in_chat else LINK_ODDS
        odds = weigh({"always": 1, **wording, "closeness": self.closeness(old, new)})
        if odds + weigh(dict.fromkeys(MODEL_EVIDENCE, 1)) < needed:
            return False
        if self.infer(new.text, old.text).entailment >= ENTAILED and not (
            tells_change(new) or wording["ends it"] or new.past
        ):
            return False  # It says the same, or more.
        return odds + weigh(self.inferences(old, new)) >= needed

    def closeness(self, old: Claim, new: Claim) -> float:
        """From about 0 for unrelated sentences to 1, whatever the embedding model."""
        return (float(self.vector(old.text) @ self.vector(new.text)) - self.chance) / (1 - self.chance)

    @cached_property
    def chance(self) -> float:
        vectors = np.array([self.vector(text) for text in UNRELATED])
        return min(float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()), 0.99)

    def inferences(self, old: Claim, new: Claim) -> dict[str, float]:
        forth, back = self.infer(old.text, new.text), self.infer(new.text, old.text)
        return dict(
            zip(MODEL_EVIDENCE, (forth.contradiction, back.contradiction, back.entailment), strict=True)
        )


def weigh(evidence: dict[str, float]) -> float:
    return sum(WEIGHTS[name] * value for name, value in evidence.items())


def claims(fact: MemoryUnit) -> list[Claim]:
    return [read_claim(text) for text in statements(fact.text, fact.speaker) if len(text) <= MAX_CHARACTERS]


def sole_claim(fact: MemoryUnit) -> Claim | None:
    """If, courtesies aside, one sentence is all that it says."""
    found = claims(fact)
    said = without_filler(fact.text.removeprefix(f"{fact.speaker}:").strip())
    return found[0] if found and found[0].text == said and (found[0].subject or found[0].values) else None


def main_claim(fact: MemoryUnit) -> Claim | None:
    """Its one sentence with a subject of its own. A fact that says more is not replaced by one later sentence."""
    found = [read_claim(text) for text in statements(fact.text, fact.speaker)]
    main = [claim for claim in found if claim.subject or len(found) == 1]
    return main[0] if len(main) == 1 and len(fact.text) <= MAX_CHARACTERS else None


def is_personal(claim: Claim) -> bool:
    """From another speaker, "I" and "you" mean other people."""
    return SELF in claim.words or bool(SECOND_PERSON.search(claim.plain))


def of_other_sections(one: MemoryUnit, other: MemoryUnit) -> bool:
    """What stands under one person's or thing's heading says nothing of another's."""
    return not (one.speaker or other.speaker) and under_other_headings(one.text, other.text)


def same_day(one: MemoryUnit, other: MemoryUnit) -> bool:
    """ "I ran today" says something new each day."""
    return len({fact.occurred_start and fact.occurred_start.date() for fact in (one, other)}) == 1
