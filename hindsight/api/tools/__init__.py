"""The MCP tools. Importing a module registers its tools."""

from hindsight.api.tools import asking, banks, pages, registry

__all__ = ["asking", "banks", "pages", "registry"]
