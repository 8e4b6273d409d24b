"""Finding all that was said of a subject: the statements, their paraphrases, and the assistant's echoes."""

import uuid
from collections.abc import Sequence

import numpy as np
from django.db.models import Exists, OuterRef, Q

from consolidation.personal.owners import Owner
from memory.api import Recalled, recall
from memory.index.statements import spans_of
from memory.models import MemoryUnit, ObservationSource, Supersession
from memory.providers.spaces import active_space, embed_in, embed_query
from memory.recall.search import MAX_DEPTH
from memory.text.roles import ASSISTANT
from memory.text.words import keywords

# Cosines of one sentence: to the subject, and to one of the person's own best statements of it.
ON_SUBJECT, SAME_MATTER = 0.35, 0.5
# A sentence this far behind the best one is on a neighbouring subject, however close.
SHARE_OF_BEST = 0.6
STATEMENTS = 3
SENTENCES_READ = 120  # For each search.
NO_TOKEN_LIMIT = 2**30


def about(owner: Owner, subject: str) -> list[uuid.UUID]:
    """Best first, and then what hangs on those."""
    results = search(owner, subject)
    found = [each.id for each in results if names_it(subject, each.text)]
    close = closest_sentences(subject, results)
    floor = max(ON_SUBJECT, SHARE_OF_BEST * close[0][0]) if close else 0
    statements = []
    for cosine, sentence, result in close:
        if cosine >= floor or names_it(subject, sentence):
            found.append(result.id)
            statements += [sentence] if result.fact_type == "world" else []
    for statement in list(dict.fromkeys(statements))[:STATEMENTS]:
        close = closest_sentences(statement, search(owner, statement))
        found += [result.id for cosine, _, result in close if cosine >= SAME_MATTER]
    found += linked(owner, found)
    return [*found, *replies(owner, found)]


def beyond_doubt(owner: Owner, ids: list[uuid.UUID]) -> set[uuid.UUID]:
    """These memories, their other wordings, and the assistant's replies to them."""
    chosen = owner.facts().filter(pk__in=ids)
    drawn_from = chosen.filter(search_only=False).exclude(passage=None).values("passage")
    whole = chosen.exclude(passage__in=drawn_from).values("passage")
    wordings = Q(passage__in=drawn_from, search_only=True) | Q(passage__in=whole)
    found = [*ids, *owner.facts().filter(wordings).values_list("pk", flat=True)]
    return {*found, *replies(owner, found)}


def names_it(subject: str, text: str) -> bool:
    words = set(keywords(subject))
    return bool(words) and words <= set(keywords(text))


def search(owner: Owner, text: str) -> list[Recalled]:
    banks, facts = {owner.bank_id: owner.tags}, ["world", "experience"]
    results = recall(banks, text, types=facts, limit=MAX_DEPTH, max_tokens=NO_TOKEN_LIMIT).results
    return sorted(results, key=lambda result: -result.relevance)


def closest_sentences(text: str, results: Sequence[Recalled]) -> list[tuple[float, str, Recalled]]:
    """A long message may touch on the subject in one sentence, which its own vector hardly shows."""
    sentences = [
        (each.text[start:end], each) for each in results for start, end in spans_of(each.text, each.speaker)
    ][:SENTENCES_READ]
    if not sentences:
        return []
    space = active_space()
    vectors = np.array([each.vector for each in embed_in(space, [sentence for sentence, _ in sentences])])
    cosines = vectors @ embed_query(space, text).vector
    scored = [(cosine, *sentence) for cosine, sentence in zip(cosines.tolist(), sentences, strict=True)]
    return sorted(scored, key=lambda each: -each[0])


def linked(owner: Owner, ids: list[uuid.UUID]) -> list[uuid.UUID]:
    """Facts that say the same, or share a passage, and the values that these replaced, which would hold again."""
    beliefs = ObservationSource.objects.filter(fact__in=ids).values("observation")
    same = ObservationSource.objects.filter(observation__in=beliefs).values("fact")
    earlier = Supersession.objects.in_force().filter(new__in=ids).values("old")
    passages = MemoryUnit.objects.filter(pk__in=ids).values("passage")
    related = Q(pk__in=same) | Q(pk__in=earlier) | Q(passage__in=passages)
    return list(owner.facts().filter(related).values_list("pk", flat=True))


def replies(owner: Owner, ids: list[uuid.UUID]) -> list[uuid.UUID]:
    """How the assistant answered: "That must be hard" names no subject, and still gives it away."""
    said = owner.facts().filter(pk__in=ids).exclude(speaker="").exclude(role=ASSISTANT)
    before = said.filter(document=OuterRef("document"), position=OuterRef("position") - 1)
    following = owner.facts().filter(Exists(before), document__in=said.values("document"), role=ASSISTANT)
    return list(following.values_list("pk", flat=True))
