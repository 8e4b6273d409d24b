"""How well the model that HINDSIGHT_LLM_* names does its part, through the whole pipeline.

    HINDSIGHT_LLM_BASE_URL=http://localhost:11434/v1 HINDSIGHT_LLM_MODEL=NAME python -m benchmarks.llm_quality

A poor score is reported. The exit status is 1 only if something crashed or was lost.
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from benchmarks import harness, llm_cases
from consolidation.api import create_mental_model, reflect, submit_refresh
from consolidation.models import MentalModel
from memory.api import configure_bank, retain
from memory.conf import conf
from memory.errors import BadReply, HindsightError
from memory.models import AsyncOperation, Document, Entity, LLMCall, MemoryUnit, Passage
from memory.testing import drain

JANUARY, MARCH = "2025-01-10", "2025-03-10"
Case = Callable[[str], bool]
lost: list[str] = []


def says(text: str, *patterns: str) -> bool:
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def learn(bank: str, text: str, when: str) -> None:
    with suppress(BadReply):
        retain(bank, text, document_id=when, timestamp=when)
    drain(with_tick=False)
    if stuck := AsyncOperation.objects.in_flight().first():
        sys.exit(f"Work could not go on: {stuck.error_message or stuck.waiting_reason}")
    if Document.objects.get(bank=bank, external_id=when).text != text:
        lost.append(f"{bank}: the source text")
    unexplained = Passage.objects.filter(bank=bank, extracted=False, extraction_error="")
    waiting = MemoryUnit.objects.backlog().filter(bank=bank, bank__enable_observations=True)
    if unexplained.exists() or waiting.exists():
        errors = AsyncOperation.objects.filter(bank=bank).values_list("error_message", flat=True)
        sys.exit(f"Work was left undone: {' '.join(errors)}")


def extraction(case: dict[str, Any], bank: str) -> bool:
    configure_bank(bank, enable_observations=False)
    learn(bank, case["text"], llm_cases.SAID_AT)
    facts = list(MemoryUnit.objects.filter(bank=bank))
    if not case["facts"]:
        return not facts and not Passage.objects.filter(bank=bank, extracted=False).exists()
    days = [str(fact.occurred_start.date()) for fact in facts if fact.occurred_start]
    entities = Entity.objects.filter(bank=bank).values_list("name", flat=True)
    found = {"day": days, "type": [fact.fact_type for fact in facts], "entity": entities}
    told = all(any(says(fact.text, *words) for fact in facts) for words in case["facts"])
    return told and all(case[name] in values for name, values in found.items() if name in case)


def beliefs(bank: str, told: Iterable[tuple[str, str]]) -> list[MemoryUnit]:
    """The facts go in verbatim, so that only consolidation is scored."""
    configure_bank(bank, extraction_mode="verbatim")
    for text, when in told:
        learn(bank, text, when)
    if MemoryUnit.objects.facts().filter(bank=bank).count() != 2:
        lost.append(f"{bank}: a fact")
    return list(MemoryUnit.objects.observations().filter(bank=bank))


def repeat(case: tuple[str, str], bank: str) -> bool:
    return [unit.proof_count for unit in beliefs(bank, zip(case, (JANUARY, MARCH), strict=True))] == [2]


def contradiction(case: tuple[str, ...], order: int, bank: str) -> bool:
    """One belief, which gives the new value, and the old one only as past."""
    first, second, old, new = case
    found = beliefs(bank, [(first, JANUARY), (second, MARCH)][::order])
    past = rf"(earlier|previous|before|former|was|were|used to|from|until|replac|succeed).*{old}"
    return len(found) == 1 and says(text := found[0].text, new) and (not says(text, old) or says(text, past))


def related(case: tuple[str, ...], bank: str) -> bool:
    found = beliefs(bank, zip(case[:2], (JANUARY, MARCH), strict=True))
    retired = any(unit.history.filter(reason__regex="Superseded|Replaced").exists() for unit in found)
    both = all(any(says(unit.text, words) for unit in found) for words in case[2:])
    return both and not (retired and says(found[0].text, "earlier|previous|before|former|no longer"))


def whole_pipeline(bank: str) -> bool:
    learn(bank, "The bakery's oven runs at 220 C.", JANUARY)
    model = create_mental_model(
        bank, name="Oven", source_query="How hot is the oven?", mode="delta", max_tokens=64
    )
    drain(with_tick=False)
    learn(bank, "The bakery's oven was turned up to 240 C.", MARCH)
    submit_refresh(model)
    drain(with_tick=False)
    schema = {"type": "object", "properties": {"celsius": {"type": "integer"}}, "required": ["celsius"]}
    with suppress(BadReply):
        answer = reflect(bank, "How hot is the oven now?", max_tokens=64, response_schema=schema)
        page = MentalModel.objects.get(pk=model.pk).content
        return "240" in page and "240" in answer.text and answer.structured_output == {"celsius": 240}
    return False


KINDS: dict[str, list[Case]] = {
    "extraction": [partial(extraction, case) for case in llm_cases.EXTRACTION],
    "repeat": [partial(repeat, case) for case in llm_cases.REPEAT],
    "contradiction": [partial(contradiction, c, (-1) ** n) for n, c in enumerate(llm_cases.CONTRADICTION)],
    "related": [partial(related, case) for case in llm_cases.RELATED],
    "pipeline": [whole_pipeline],
}


def score(kind: str, limit: int | None, verbose: bool) -> dict[str, Any]:
    right, cases = 0, KINDS[kind][:limit]
    for number, case in enumerate(cases, 1):
        right += (passed := case(bank := f"{kind}-{number}"))
        print(f"{bank}: {'right' if passed else 'wrong'}", file=sys.stderr)
        if verbose:
            for unit in MemoryUnit.objects.filter(bank=bank).order_by("created_at"):
                print(f"    {unit.fact_type} ({unit.proof_count}): {unit.text}", file=sys.stderr)
    calls = LLMCall.objects.filter(bank_id__startswith=kind)
    facts = MemoryUnit.objects.facts().filter(bank__id__startswith=kind).count()
    return {
        "cases": kind,
        "valid replies": f"{calls.filter(outcome='ok').count()} of {calls.count()}",
        "right outcomes": f"{right} of {len(cases)}",
        "tokens per fact": calls.tokens() // max(facts, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", action="append", choices=KINDS, help="may be repeated")
    parser.add_argument("--limit", type=int, help="run only this many cases of each kind")
    parser.add_argument("--verbose", action="store_true", help="print what each case stored")
    options = parser.parse_args()
    if not conf.uses_llm:
        parser.error("Set HINDSIGHT_LLM_MODEL, with HINDSIGHT_LLM_BASE_URL or HINDSIGHT_LLM_API_KEY.")
    try:
        with harness.scratch_database():
            rows = [score(kind, options.limit, options.verbose) for kind in options.only or KINDS]
    except HindsightError as error:
        sys.exit(str(error))
    harness.report(conf.LLM_MODEL or conf.LLM_PROVIDER, rows)
    print(f"\nLost: {'; '.join(lost) or 'nothing'}.")
    sys.exit(bool(lost))


if __name__ == "__main__":
    main()
