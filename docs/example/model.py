"""The chat's model: the one that HINDSIGHT_LLM_MODEL names, or none. Your own site would call its own client."""

from memory.conf import conf
from memory.providers.llm import Request
from memory.providers.llm.calls import complete, get_provider

INSTRUCTIONS = "You help a member of a small team. Answer briefly, and use what is remembered where it helps."


def ask_model(known, messages):
    if not conf.uses_llm:
        return ""
    prompt = [{"role": "system", "content": f"{INSTRUCTIONS}\n\n{known}"}, *messages]
    return complete(get_provider(), Request(prompt, max_tokens=2000, timeout=conf.LLM_TIMEOUT)).text or ""
