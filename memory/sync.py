"""Keeping one document for each row of a host's model."""

from memory.host.followers import Follow, follow

__all__ = ["Follow", "follow"]
