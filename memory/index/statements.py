"""What kind of thing each sentence of a unit says. It is judged once, when the unit is indexed."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from memory.database import execute
from memory.kinds import Kind, classify
from memory.models import MemoryUnit
from memory.text.roles import MACHINE_ROLES
from memory.text.sentences import sentence_spans

# A sentence as it is stored: its place in the text, and the chance of each kind in 255ths.
SENTENCE = np.dtype([("start", "<u4"), ("end", "<u4"), ("kinds", "u1", len(Kind))])
CERTAIN = 255
SURELY, PLAINLY = 0.8, 0.95
DISCLOSING = [Kind.CONSTRAINT, Kind.FACT, Kind.INSTRUCTION, Kind.EVENT]
ONESELF = re.compile(r"\b(?:I|i(?='| [a-z]{2})|[Mm]y|me|[Oo]ur)\b")
LATER_PARAGRAPHS = """
    SELECT id FROM hindsight_passage p WHERE id = ANY(%s) AND NOT starts_item AND EXISTS (
        SELECT FROM hindsight_passage WHERE document_id = p.document_id AND position = p.position - 1
            AND speaker = p.speaker AND role = p.role OFFSET 0
    )
"""
MAX_SENTENCES = 60  # The rest of a longer text counts as one.
Personal = MemoryUnit.Personal
# The first whose kinds together are this likely in some sentence holds for the unit.
PERSONAL_KINDS = {
    Personal.INSTRUCTION: ([Kind.INSTRUCTION], 0.75),
    Personal.CONSTRAINT: ([Kind.CONSTRAINT], 0.45),
    Personal.FACT: ([Kind.FACT, Kind.CONSTRAINT, Kind.INSTRUCTION], 0.4),
    Personal.EVENT: (DISCLOSING, 0.3),
}


def read_sentences(said: Sequence[tuple[str, str]]) -> list[np.ndarray]:
    """For each text and its speaker, at least one `SENTENCE`. The speaker's name is in none."""
    spans = [spans_of(text, speaker) for text, speaker in said]
    chances = classify(
        [text[start:end] for (text, _), own in zip(said, spans, strict=True) for start, end in own]
    )
    found = np.zeros(len(chances), SENTENCE)
    found["start"], found["end"] = np.array([span for own in spans for span in own]).reshape(-1, 2).T
    found["kinds"] = (CERTAIN * chances).round()
    return [found[first:last] for first, last in pairwise(accumulate(map(len, spans), initial=0))]


def spans_of(text: str, speaker: str) -> list[tuple[int, int]]:
    skip = len(speaker) + 1 if speaker and text.startswith(f"{speaker}:") else 0
    spans = [(skip + start, skip + end) for start, end in sentence_spans(text[skip:])] or [(skip, len(text))]
    if len(spans) > MAX_SENTENCES:
        spans[MAX_SENTENCES - 1 :] = [(spans[MAX_SENTENCES - 1][0], spans[-1][1])]
    return spans


def about_speakers(units: Sequence[MemoryUnit], read: Sequence[np.ndarray]) -> list[tuple[int, bytes]]:
    """For each unit, how `Personal` it is and its sentences as they are stored. Their passages must be saved.

    The network sees one sentence alone, and takes some lines of a pasted text for the speaker's own words.
    """
    passages = [unit.passage_id for unit in units if unit.position and not unit.by_assistant]
    later = set()
    if passages:
        later = {pk for (pk,) in execute(LATER_PARAGRAPHS, [passages])}
    found = []
    for unit, sentences in zip(units, read, strict=True):
        level = Personal.NO
        if not unit.by_assistant:
            sentences = in_place(unit, sentences, opens=unit.passage_id not in later)
            level = personal(sentences["kinds"]) if unit.fact_type != "observation" else level
        found.append((int(level), sentences.tobytes()))
    return found


def in_place(unit: MemoryUnit, sentences: np.ndarray, opens: bool) -> np.ndarray:
    """What opens a turn or a note and says "I" is about the speaker. What comes later and does not say so is not."""
    sentences = sentences.copy()
    for (start, end, _), kinds in zip(sentences.tolist(), sentences["kinds"], strict=True):
        own = ONESELF.search(unit.text, start, end)
        if opens and own:
            moved = kinds[Kind.STATEMENT] // 2
            kinds[[Kind.STATEMENT, Kind.FACT]] = kinds[Kind.STATEMENT] - moved, kinds[Kind.FACT] + moved
        elif not opens and not (unit.speaker and (own or kinds[Kind.INSTRUCTION] >= PLAINLY * CERTAIN)):
            kinds[Kind.STATEMENT] = min(int(kinds[[Kind.STATEMENT, *DISCLOSING]].sum()), CERTAIN)
            kinds[DISCLOSING] = 0
    return sentences


def personal(chances: np.ndarray) -> "MemoryUnit.Personal":
    for level, (kinds, least) in PERSONAL_KINDS.items():
        if chances[:, kinds].sum(axis=1).max() >= least * CERTAIN:
            return level
    return Personal.NO


def with_substance(units: Sequence[MemoryUnit]) -> list[MemoryUnit]:
    """Courtesies are no ground for a belief. Nor are prompts and tool output, which release 1.0 kept as facts."""
    read = read_sentences([(unit.text, unit.speaker) for unit in units])
    return [
        unit
        for unit, own in zip(units, read, strict=True)
        if unit.role not in MACHINE_ROLES and own["kinds"][:, Kind.FILLER].min() < SURELY * CERTAIN
    ]
