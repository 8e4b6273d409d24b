"""Answering with no LLM: the best passages, quoted and cited."""

import re

from consolidation.reflect.answers import Answer, BasedOn, Question, Step
from memory.api import Recalled
from memory.errors import InvalidInput
from memory.text.words import count_tokens

HEADING = "*Extractive digest: quoted from memory, best match first.*\n"
NOTHING = "No memories match."
PASSAGES = {"low": 10, "mid": 25, "high": 60}
# What would turn a quotation into links, images, markup or a block of its own.
MARKDOWN = re.compile(r"[\\`*\[<]|^[#>+~=-]|(?<=^\d)[.)](?= )|(?<!\w)_")


def write_digest(question: Question) -> Answer:
    if question.response_schema is not None:
        raise InvalidInput("response_schema needs an LLM. Set HINDSIGHT_LLM_MODEL.")
    found = question.recall(prefer_observations=True, limit=PASSAGES[question.budget], max_tokens=1_000_000)
    lines = [HEADING]
    quoted: list[Recalled] = []
    left = question.max_tokens - count_tokens(HEADING)
    for memory in found:
        line = f"- {as_text(memory.text)} ({citation(memory)})"
        if count_tokens(line) < left or not quoted:  # The best one is quoted, whatever its length.
            lines.append(line)
            quoted.append(memory)
            left -= count_tokens(line) + 1
    text = "\n".join(lines) if quoted else NOTHING
    return Answer(text, BasedOn(quoted), extractive=True, steps=[Step("recall", question.query, len(found))])


def as_text(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def citation(memory: Recalled) -> str:
    if memory.fact_type == "observation":
        return f"observed {memory.proof_count} times, last on {memory.mentioned_at:%Y-%m-%d}"
    return f"{as_text(memory.document_id or str(memory.id))}, {memory.mentioned_at:%Y-%m-%d}"
