"""The memory app's admin. Importing a module registers its pages."""

from memory.admin import banks, documents, entities, events, operations, overview, records, units  # noqa: F401
from memory.admin.host import MemoryAdminMixin

__all__ = ["MemoryAdminMixin"]
