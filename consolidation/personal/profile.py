"""What holds now about a person: the sentences in which they spoke of themselves, each once."""

import uuid
from collections import defaultdict
from dataclasses import replace

import numpy as np
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from consolidation.personal.entries import NOTE, Remembered, remembered, with_details
from consolidation.personal.owners import Owner
from memory.index.statements import SENTENCE, Personal, personal, read_sentences
from memory.models import MemoryUnit, ObservationSource, Supersession
from memory.text.roles import ASSISTANT

Span = tuple[int, int]


def profile(owner: Owner, limit: int) -> list[Remembered]:
    """The most lasting kind first, and in each the latest first."""
    chosen = candidates(owner).annotate(sentences=F("keywords__sentences"))
    facts = list(chosen.order_by("-personal", "-mentioned_at", "-position")[:limit])
    outdated: dict[uuid.UUID, list[Span]] = defaultdict(list)
    links = Supersession.objects.in_force().filter(old__in=facts)
    for link in links.values("old", "start", "end"):
        outdated[link["old"]].append((link["start"] or 0, link["end"] or 0))
    beliefs = dict(ObservationSource.objects.filter(fact__in=facts).values_list("fact", "observation"))

    entries: list[Remembered] = []
    first: dict[object, Remembered] = {}
    for fact in sorted(facts, key=lambda fact: (fact.mentioned_at, fact.position), reverse=True):
        text, level = disclosed(fact, outdated[fact.pk])
        marks = [text.casefold(), beliefs.get(fact.pk, fact.pk)]
        if same := next((first[mark] for mark in marks if mark in first), None):
            same.repeats.append(fact.pk)
        elif text:
            entries.append(replace(remembered(owner, fact), text=text, kind=level.name.lower()))
            first |= dict.fromkeys(marks, entries[-1])
    return sorted(entries, key=lambda entry: -MemoryUnit.Personal[entry.kind.upper()])


def candidates(owner: Owner) -> QuerySet[MemoryUnit]:
    """Where an LLM has drawn facts from a message, those stand for it, since they are what gets replaced."""
    # What a person wrote or corrected on purpose belongs here, whatever the classifier makes of it.
    deliberate = Q(document__external_id__startswith=NOTE) | Q(passage__corrected=True)
    same_passage = MemoryUnit.objects.filter(passage=OuterRef("passage"), invalidated_at=None)
    drawn_from_personal = Exists(same_passage.filter(search_only=True, personal__gt=0))
    has_facts = Q(Exists(same_passage.filter(search_only=False)), search_only=True)
    wanted = (Q(personal__gt=0) | deliberate | drawn_from_personal) & ~has_facts & ~Q(role=ASSISTANT)
    return with_details(owner.facts()).filter(wanted, Q(replaced=False), invalidated_at=None)


def disclosed(fact: MemoryUnit, outdated: list[Span]) -> tuple[str, "MemoryUnit.Personal"]:
    """Its sentences that still hold and are about the speaker, and the most lasting of their kinds."""
    stored = fact.sentences if fact.indexed else None  # type: ignore[attr-defined]
    sentences = np.frombuffer(stored, SENTENCE) if stored else read_sentences([(fact.text, fact.speaker)])[0]
    on_purpose = not fact.personal or (fact.document and fact.document.external_id.startswith(NOTE))
    texts, levels = [], []
    for start, end, kinds in sentences.tolist():
        level = personal(np.array([kinds]))
        if (level or on_purpose) and not any(start < last and first < end for first, last in outdated):
            texts.append(fact.text[start:end].strip())
            levels.append(level or Personal.FACT)
    return " ".join(texts), max(levels, default=Personal.NO)
