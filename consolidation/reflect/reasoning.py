"""Answering with an LLM: our own first search, then a bounded number of the model's."""

import re
from typing import Any

from django.utils import timezone

from consolidation.reflect import structured
from consolidation.reflect.answers import CITATION, Answer, BasedOn, Question, Usage
from consolidation.reflect.digest import NOTHING
from consolidation.reflect.evidence import Evidence
from consolidation.reflect.voice import directives_for, voice
from memory.errors import BadReply
from memory.providers.llm.calls import LLM
from memory.providers.llm.contract import PromptTooLong

SEARCH_ROUNDS = {"low": 1, "mid": 3, "high": 6}
SEARCHES_PER_ROUND = 3
MAX_ANSWER_TOKENS = 32_000

INSTRUCTIONS = """\
Answer the question from the memories given, in the question's language.
Mental models are prepared answers, observations are beliefs drawn from facts, and facts are what was said. \
What is marked stale may be out of date: check it against the facts. Where memories conflict, the later \
holds; what has replaced_on was true only until then, and replaced_parts no longer hold. \
"I" is a memory's speaker, and its "today" is its said_on. If they do not tell, say so, and do not guess."""
AS_ANSWER = "After each claim, cite the ids of the memories behind it in square brackets."
AS_PAGE = "Write a Markdown page that stands alone, with no ids, preamble or sign-off."
MAY_SEARCH = "If something is missing, call a search tool with new words."


def write_answer(question: Question) -> Answer:
    schema = question.response_schema
    validator = None if schema is None else structured.validator_for(schema)
    evidence = Evidence(question)
    for tool in evidence.searches:
        evidence.search(tool, question.query)
    if not (evidence.memories or evidence.models):
        error = "" if schema is None else NOTHING
        return Answer(NOTHING, BasedOn(), steps=evidence.steps, structured_output_error=error)

    llm = LLM(question.bank.pk, "refresh" if question.as_page else "reflect")
    directives = directives_for(question)
    manner, tokens = voice(question, directives), min(question.max_tokens, MAX_ANSWER_TOKENS)
    text = converse(llm, evidence, manner, tokens)
    output, error = None, ""
    if validator:
        try:
            output = structured.restate(llm, validator, manner, {**prompt(evidence), "answer": text}, tokens)
        except BadReply as failure:
            error = str(failure)
    return Answer(
        text,
        BasedOn(evidence.memories, evidence.models, directives),
        structured_output=output,
        structured_output_error=error,
        usage=Usage(llm.input_tokens, llm.output_tokens),
        steps=evidence.steps,
    )


def instructions(question: Question, manner: str, tokens: int, *, may_search: bool) -> str:
    """What differs between calls comes last, since services cache the start that prompts share."""
    task = [INSTRUCTIONS, AS_PAGE if question.as_page else AS_ANSWER, manner]
    task += [f"Use at most {max(tokens * 2 // 3, 1)} words.", MAY_SEARCH if may_search else ""]
    return "\n".join(filter(None, task))


def converse(llm: LLM, evidence: Evidence, manner: str, tokens: int) -> str:
    """Each round is a fresh prompt with all that is found so far. Services disagree on replaying tool turns."""
    question = evidence.question
    rounds = SEARCH_ROUNDS[question.budget]
    while True:
        tools = evidence.tools() if rounds else []
        task = instructions(question, manner, tokens, may_search=bool(tools))
        try:
            reply = llm.ask_text(task, prompt(evidence), answer_tokens=tokens, tools=tools)
        except PromptTooLong:
            if not evidence.shrink():
                raise
            rounds = 0
            continue
        if not reply.tool_calls:
            break
        calls = reply.tool_calls[:SEARCHES_PER_ROUND]
        found = sum(evidence.search(call.name, call.arguments.get("query")) for call in calls)
        rounds = rounds - 1 if found else 0
    # A page is read without `based_on`, so a label in it would point at nothing.
    labels = [] if question.as_page else [entry["id"] for kind in evidence.data().values() for entry in kind]
    if not (text := with_citations(reply.text or "", labels).strip()):
        raise BadReply("The model's reply is empty.")
    return text


def prompt(evidence: Evidence) -> dict[str, Any]:
    question = evidence.question
    data = {
        **evidence.data(),
        "today": f"{question.as_of or timezone.localtime():%Y-%m-%d}",
        "context": "\n".join(filter(None, [question.context, question.setting])),
    }
    data["searched"] = [
        f"{s.tool}: {s.query[:200]}" for s in evidence.steps if s.query != question.query.strip()
    ]
    return {**{name: value for name, value in data.items() if value}, "question": question.query}


def with_citations(text: str, labels: list[str]) -> str:
    """Drop every citation but those of `labels`."""

    def real(match: re.Match[str]) -> str:
        kept = [label for label in re.findall(r"\w+", match[2]) if label in labels]
        return f"{match[1]}[{', '.join(kept)}]" if kept else ""

    return CITATION.sub(real, text)
