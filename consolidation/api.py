"""The public functions of the consolidation app."""

from consolidation.archive.export import export_bank
from consolidation.archive.restore import import_bank
from consolidation.archive.transfer import clone_bank
from consolidation.context.block import Context, context
from consolidation.directives import create_directive, delete_directive, update_directive
from consolidation.mental_models.definitions import (
    clear_mental_model,
    create_mental_model,
    delete_mental_model,
    update_mental_model,
)
from consolidation.mental_models.drafts import Draft, mental_model_as_of, preview_refresh
from consolidation.mental_models.schedule import submit_refresh
from consolidation.observations.chain import consolidate, reconsolidate, retry_set_aside
from consolidation.observations.missions import preview_strategies
from consolidation.pages.markdown import export_pages
from consolidation.pages.tree import create_folder, create_page, delete_node, update_node
from consolidation.personal.entries import Remembered
from consolidation.personal.person import Memory
from consolidation.personal.tools import memory_tools
from consolidation.previews import check_llm, preview_prompt
from consolidation.reflect.answers import Answer
from consolidation.reflect.asking import reflect
from memory.host.threads import asynchronous

__all__ = [
    "Answer",
    "Context",
    "Draft",
    "Memory",
    "Remembered",
    "acontext",
    "areflect",
    "check_llm",
    "clear_mental_model",
    "clone_bank",
    "consolidate",
    "context",
    "create_directive",
    "create_folder",
    "create_mental_model",
    "create_page",
    "delete_directive",
    "delete_mental_model",
    "delete_node",
    "export_bank",
    "export_pages",
    "import_bank",
    "memory_tools",
    "mental_model_as_of",
    "preview_prompt",
    "preview_refresh",
    "preview_strategies",
    "reconsolidate",
    "reflect",
    "retry_set_aside",
    "submit_refresh",
    "update_directive",
    "update_mental_model",
    "update_node",
]

acontext = asynchronous(context)
areflect = asynchronous(reflect)
