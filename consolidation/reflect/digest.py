"""Answering with no LLM: what holds now, quoted and dated."""

from dataclasses import replace

from consolidation.reflect.answers import Answer, BasedOn, Question, Step
from consolidation.reflect.selection import select
from memory.errors import InvalidInput
from memory.text.words import count_tokens

HEADING = "*Extractive digest: quoted from memory, best match first.*\n"
NOTHING = "Nothing is known about that. No memories match."


def write_digest(question: Question) -> Answer:
    if question.response_schema is not None:
        raise InvalidInput("response_schema needs an LLM. Set HINDSIGHT_LLM_MODEL.")
    room = replace(question, max_tokens=question.max_tokens - count_tokens(HEADING))
    chosen = select(room, at_least_one=True)
    text = f"{HEADING}\n{chosen.text}" if chosen.memories else NOTHING
    steps = [Step("recall", question.query, len(chosen.memories))]
    return Answer(text, BasedOn(chosen.memories), extractive=True, steps=steps)
