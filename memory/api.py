"""The public functions of the memory app."""

from memory.banks.configuration import change_bank, configure_bank, delete_bank, get_bank
from memory.editing.edits import update_document, update_memory
from memory.editing.merging import merge_entities
from memory.editing.reprocess import reprocess_document
from memory.editing.superseding import supersede, undo_supersession
from memory.erasing.delete import delete_document, delete_memories
from memory.erasing.erasure import ForgetResult
from memory.erasing.forget import forget
from memory.events.actors import acting_as
from memory.host.threads import asynchronous
from memory.host.warming import warm_up
from memory.operations.control import cancel_operation, delete_operation, retry_operation
from memory.operations.queue import Submission
from memory.operations.runner import run_due
from memory.operations.tick import tick
from memory.recall.results import Outdated, Recalled, RecallResult
from memory.recall.search import recall
from memory.retain.preview import preview_extraction
from memory.retain.submit import RetainResult, retain

__all__ = [
    "ForgetResult",
    "Outdated",
    "RecallResult",
    "Recalled",
    "RetainResult",
    "Submission",
    "acting_as",
    "aforget",
    "arecall",
    "aretain",
    "cancel_operation",
    "change_bank",
    "configure_bank",
    "delete_bank",
    "delete_document",
    "delete_memories",
    "delete_operation",
    "forget",
    "get_bank",
    "merge_entities",
    "preview_extraction",
    "recall",
    "reprocess_document",
    "retain",
    "retry_operation",
    "run_due",
    "supersede",
    "tick",
    "undo_supersession",
    "update_document",
    "update_memory",
    "warm_up",
]

aforget = asynchronous(forget)
arecall = asynchronous(recall)
aretain = asynchronous(retain)
