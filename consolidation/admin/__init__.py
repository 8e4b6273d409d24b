"""The consolidation app's admin. Importing a module registers its pages."""

from consolidation.admin import directives, extensions, mental_models, wiki  # noqa: F401
from memory.admin.kit.sites import register

__all__ = ["register"]
