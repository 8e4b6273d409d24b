"""Calls to a language model. A host project's own provider needs the four names exported here."""

from memory.providers.llm.contract import Provider, Reply, Request, ToolCall

__all__ = ["Provider", "Reply", "Request", "ToolCall"]
