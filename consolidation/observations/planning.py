"""Choosing the planner."""

from django.utils.module_loading import import_string

from consolidation.observations.merging import RepeatPlanner
from memory.conf import conf
from memory.errors import Misconfigured
from memory.models import Bank
from memory.planning import Planner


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
