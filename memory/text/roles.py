"""The roles of a chat, and the names that they go by."""

USER, ASSISTANT, SYSTEM, TOOL = ROLES = ("user", "assistant", "system", "tool")
# What these say stays in its document, and gives no fact.
MACHINE_ROLES = (SYSTEM, TOOL)

_BY_SPEAKER = {
    **dict.fromkeys(["user", "human"], USER),
    **dict.fromkeys(["assistant", "agent", "ai", "bot", "chatgpt"], ASSISTANT),
    "system": SYSTEM,
    **dict.fromkeys(["tool", "function", "tool result", "tool call", "toolresult"], TOOL),
}
# As a speaker's name, each of these could be a person.
_BY_ROLE = {**_BY_SPEAKER, "developer": SYSTEM, "model": ASSISTANT, "gpt": ASSISTANT, "ipython": TOOL}


def role_named(role: str) -> str:
    """The role that a message's `role` stands for; empty for one such as "customer"."""
    return _BY_ROLE.get(role.strip().casefold().replace("_", " "), "")


def role_of_speaker(speaker: str) -> str:
    """The role that a speaker called "Assistant" or "Human" has; empty for any other name."""
    return _BY_SPEAKER.get(speaker.casefold(), "")
