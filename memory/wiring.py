"""This app's operation types. Imported once the apps are ready."""

from memory.operations.kinds import KINDS, Kind
from memory.retain.pipeline import forgive_passages, run_retain
from memory.retain.reindex import run_reindex

KINDS["retain"] = Kind(run_retain, on_retry=forgive_passages)
KINDS["reindex"] = Kind(run_reindex, deadline=600)
