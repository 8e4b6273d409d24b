"""Trying a bank's LLM settings out: what the model is told, and whether it answers.

Every process imports this, so what needs pydantic and httpx is imported when it is used.
"""

from dataclasses import dataclass
from typing import Any

from consolidation.reflect.answers import Question
from consolidation.reflect.voice import directives_for, voice
from memory.banks.configuration import bank_or_draft, get_bank
from memory.conf import conf
from memory.errors import BadReply, ProviderError, SpendingCapReached
from memory.inputs.scope import Scope
from memory.inputs.values import parse_choice
from memory.models import Bank
from memory.providers.llm.contract import Unanswered
from memory.retain import prompt
from memory.retain.recipes import Recipe, recipe_for, require_strategy


@dataclass
class Prompt:
    bank: Bank
    # Together they are the system message. Each has the setting that it comes from, or "" if it is our own.
    sections: list[tuple[str, str]]
    schema: dict[str, Any] | None = None
    recipe: Recipe | None = None
    skipped: str = ""  # Why the bank makes no such call.


def preview_prompt(bank_id: str, operation: str = "retain", *, strategy: str | None = None) -> Prompt:
    """The instructions that the LLM is given. It calls no model, and shows no stored text."""
    from consolidation.observations import llm_planner
    from consolidation.reflect import reasoning
    from memory.retain.findings import reply_schema

    require_strategy(bank := bank_or_draft(bank_id), strategy)
    if parse_choice(operation, "operation", ("retain", "consolidation", "reflect")) == "retain":
        recipe = recipe_for(bank, strategy)
        sections = _system_message(list(prompt.sections(recipe)), prompt.form(recipe))
        verbatim = recipe.mode == Bank.Extraction.VERBATIM
        skipped = "Passages are kept verbatim, with no call to an LLM." if verbatim else ""
        return Prompt(bank, sections, reply_schema(recipe), recipe, skipped)
    if operation == "consolidation":
        sections = _system_message(
            [("observations_mission", llm_planner.instructions(bank))], llm_planner.FORM
        )
        skipped = "" if bank.enable_observations else "Observations are turned off for this bank."
        return Prompt(bank, sections, llm_planner.Proposal.wire_schema(), skipped=skipped)
    question = Question(bank=bank, query="", scope=Scope(), max_tokens=4096, budget="low")
    manner = voice(question, directives_for(question))
    text = reasoning.instructions(question, manner, question.max_tokens, may_search=True)
    return Prompt(bank, _system_message([("reflect_mission", text)], ""))


def _system_message(sections: list[tuple[str, str]], form: str) -> list[tuple[str, str]]:
    from memory.providers.llm.calls import system_message

    spaced = [(field, f"\n\n{text}" if n else text) for n, (field, text) in enumerate(sections)]
    own = "".join(text for _, text in spaced)
    return [*spaced, ("", system_message(own, form).removeprefix(own))]


def check_llm(bank_id: str) -> str:
    """Make one small call, within the bank's cap, and say how it went."""
    from memory.providers.llm.calls import LLM

    bank = get_bank(bank_id)
    if not conf.uses_llm:
        return "not_configured"
    try:
        LLM(bank.pk, "health").ask_text("Reply with one word: ready.", {}, answer_tokens=16)
    except SpendingCapReached:
        raise
    except BadReply:
        pass
    except Unanswered:
        return "timeout"
    except ProviderError as error:
        return "auth_failed" if getattr(error, "status", 0) in (401, 402, 403) else "unreachable"
    return "connected"
