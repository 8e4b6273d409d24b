"""Choosing the planner, and the one that needs no LLM."""

from django.utils.module_loading import import_string

from memory.conf import conf
from memory.errors import Misconfigured
from memory.models import Bank, MemoryUnit
from memory.planning import Batch, Create, Plan, Planner
from memory.text.words import keywords


def get_planner(bank: Bank) -> Planner:
    if isinstance(conf.PLANNER, Planner):
        return conf.PLANNER
    if conf.PLANNER:
        try:
            return import_string(conf.PLANNER)()
        except ImportError as error:
            raise Misconfigured(f"HINDSIGHT_PLANNER: {error}") from error
    if not conf.uses_llm:
        return RepeatPlanner()
    from consolidation.observations.llm_planner import LLMPlanner  # Without an LLM, pydantic stays unloaded.

    return LLMPlanner()


class RepeatPlanner(Planner):
    """Two or more facts that say the same become one observation, in the words of the first."""

    batch_size = 100
    related_observations = 0
    batches_per_commit = 100

    def plan(self, batch: Batch) -> Plan:
        return Plan(
            creates=[
                Create(min([*repeats, fact], key=lambda unit: unit.mentioned_at).text, [fact.pk])
                for fact in batch.facts
                if (repeats := batch.repeats.get(fact.pk)) and says_something(fact)
            ]
        )


def says_something(fact: MemoryUnit) -> bool:
    """Questions, short replies and an assistant's own words are repeated too, and are no beliefs."""
    turn = fact.text.removeprefix(f"{fact.speaker}:")
    if turn.endswith("?") or fact.by_assistant:
        return False
    substantial = len(keywords(turn)) > 1 or bool(keywords(turn) and len(turn.split()) > 2)
    return substantial and (not fact.speaker or len(turn.split()) != 2)
