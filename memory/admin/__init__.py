"""The memory app's admin."""

from memory.admin import pages  # noqa: F401
from memory.admin.host import MemoryAdminMixin

__all__ = ["MemoryAdminMixin"]
