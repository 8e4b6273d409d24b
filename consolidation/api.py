"""The public functions of the consolidation app."""

from consolidation.archive import export_bank, import_bank
from consolidation.mental_models.definitions import (
    clear_mental_model,
    create_mental_model,
    delete_mental_model,
    update_mental_model,
)
from consolidation.mental_models.drafts import Draft, preview_refresh
from consolidation.mental_models.schedule import submit_refresh
from consolidation.observations.chain import consolidate, retry_set_aside
from consolidation.reflect.answers import Answer
from consolidation.reflect.asking import reflect

__all__ = [
    "Answer",
    "Draft",
    "clear_mental_model",
    "consolidate",
    "create_mental_model",
    "delete_mental_model",
    "export_bank",
    "import_bank",
    "preview_refresh",
    "reflect",
    "retry_set_aside",
    "submit_refresh",
    "update_mental_model",
]
