"""This app's operation types. Imported once the apps are ready."""

from memory.index.reindex import run_reindex
from memory.operations.kinds import KINDS, Kind
from memory.retain.job import clear_extraction_errors, run_retain

KINDS["retain"] = Kind(run_retain, label="Retain", on_retry=clear_extraction_errors)
KINDS["reindex"] = Kind(run_reindex, label="Reindex", deadline=600)
