"""The engine with the LLM that HINDSIGHT_LLM_* names, against the engine with none, on the same labelled chats.

    HINDSIGHT_LLM_BASE_URL=http://localhost:11434/v1 HINDSIGHT_LLM_MODEL=NAME python -m benchmarks.llm_quality SET

`benchmarks/chats.py` describes the file of a set. The model answers each question from either engine's `context()`.
An answer is right if it has every word of the labelled one, so a right answer in other words counts as wrong.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from django.test import override_settings

from benchmarks import chats, harness
from consolidation.api import context
from memory.conf import conf
from memory.errors import BadReply, HindsightError
from memory.models import LLMCall, MemoryUnit, Passage, Supersession
from memory.providers.llm.calls import LLM
from memory.text.grounding import vocabulary
from memory.text.words import count_tokens

ENGINES = {"none": {"HINDSIGHT_LLM_MODEL": "", "HINDSIGHT_LLM_PROVIDER": ""}, "llm": {}}
ANSWER = "Answer the question from the memories, in a few words."


@cache
def answer(memories: str, question: str) -> str:
    try:
        asked = {"memories": memories, "question": question}
        return LLM("answers", "reflect").ask_text(ANSWER, asked, answer_tokens=40).text or ""
    except BadReply:
        return ""


def scores(question: chats.Question, max_tokens: int, show: Callable[[str], Any]) -> dict[str, float]:
    block = context(question.bank, question.text, max_tokens=max_tokens, **question.times)
    shown = [pk for memory in block.memories for pk in (memory.id, *memory.source_fact_ids)]
    quoted = {question.label(unit.metadata) for unit in MemoryUnit.objects.filter(pk__in=shown)}
    found = {
        "evidence in context": len(question.evidence & quoted) / len(question.evidence),
        "tokens of context": count_tokens(block.text),
    }
    if question.outdated:
        links = Supersession.objects.in_force().filter(old__bank=question.bank)
        olds, news = list(question.outdated), list(question.evidence)
        found["changes linked"] = links.filter(
            old__metadata__turn__in=olds, new__metadata__turn__in=news
        ).exists()
    if question.answer:
        said = answer(block.text, question.text)
        found["right answers"] = vocabulary([question.answer]) <= vocabulary([said])
        show(f"{block.text}\n{question.text} ({question.answer}) {said}\n")
    return found


def compare(
    banks: list[dict[str, Any]], questions: int, max_tokens: int, verbose: bool
) -> list[dict[str, Any]]:
    rows = []
    show = (lambda text: print(text, file=sys.stderr, flush=True)) if verbose else len
    for engine, settings in ENGINES.items():
        with override_settings(**settings):
            asked = [each for bank in banks for each in chats.prepare(bank, engine) if each.evidence]
        own = {"bank__id__startswith": f"{engine}-"}
        for unit in MemoryUnit.objects.filter(**own, search_only=False).order_by("created_at"):
            show(f"{engine} {unit.fact_type} {unit.metadata.get('turn', '')}: {unit.text}")
        values = defaultdict(list)
        for question in asked[:: max(len(asked) // questions, 1)][:questions]:
            for name, value in scores(question, max_tokens, show).items():
                values[name].append(value)
        chat = sum(map(count_tokens, Passage.objects.filter(**own).values_list("text", flat=True)))
        links = Supersession.objects.in_force().filter(old__bank__id__startswith=f"{engine}-")
        turns = set(links.values_list("old__metadata__turn", "new__metadata__turn"))
        changes = {(old, new) for each in asked for old in each.outdated for new in each.evidence}
        for link in links.select_related("old", "new"):
            show(f"{link.decided_by}: {link.old.text[link.start : link.end]} -> {link.new.text}")
        calls = LLMCall.objects.filter(bank_id__startswith=f"{engine}-")
        rows.append(
            {
                "engine": engine,
                **{name: f"{fmean(each):.3g} of {len(each)}" for name, each in sorted(values.items())},
                "linked turns": len(turns),
                "of them not labelled": sum(pair not in changes for pair in turns),
                "valid replies": f"{calls.filter(outcome='ok').count()} of {calls.count()}",
                "tokens for 1,000 of chat": 1000 * calls.tokens() // chat,
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--banks", type=int, help="use only the first so many")
    parser.add_argument("--questions", type=int, default=40, help="evenly spread (default: 40)")
    parser.add_argument("--max-tokens", type=int, default=1000, help="of each context (default: 1000)")
    parser.add_argument(
        "--verbose", action="store_true", help="print the facts, the contexts and the answers"
    )
    options = parser.parse_args()
    if not conf.uses_llm:
        parser.error("Set HINDSIGHT_LLM_MODEL, with HINDSIGHT_LLM_BASE_URL or HINDSIGHT_LLM_API_KEY.")
    banks = chats.read_banks(options.set)[: options.banks]
    try:
        with harness.scratch_database():
            rows = compare(banks, options.questions, options.max_tokens, options.verbose)
    except HindsightError as error:
        sys.exit(str(error))
    harness.report(conf.LLM_MODEL or conf.LLM_PROVIDER, rows)


if __name__ == "__main__":
    main()
