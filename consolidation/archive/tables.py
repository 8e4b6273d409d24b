"""What an archive carries. Its names are a promise: a later release must still read them.

A column that is added needs a default, which older archives then get. Raise VERSION with it, so that an
older release refuses the archive by name instead of dropping the column.
"""

from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.db.models import Q

from consolidation.models import Directive, KnowledgeNode, MentalModel, MentalModelHistory, Pause, SeenChat
from memory import models as memory
from memory.models.banks import BankAlias
from memory.models.operations import CANCELLED_WITH_TEXT

FORMAT = "django-hindsight-bank"
VERSION = 3


@dataclass
class ArchiveResult:
    bank_id: str
    rows: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        shown = {"documents": "document", "memories": "unit", "mental models": "mental_model"}
        counts = ", ".join(f"{label}: {self.rows[name]:,}" for label, name in shown.items())
        return f"bank {self.bank_id} ({counts})"


@dataclass(frozen=True)
class Table:
    name: str
    model: Any
    bank: str  # the lookup that leads to its bank
    columns: str
    only: Q = field(default_factory=Q)

    @property
    def fields(self) -> dict[str, models.Field]:
        return {name: self.model._meta.get_field(name) for name in self.columns.split()}


# Parents come before their children. Serial keys are not carried: a row names its document by the id
# given to retain, and history keeps its order by the order of its lines. A unit also has a `vector`
# and its tokens' `signs`.
TABLES = [
    Table(
        "bank",
        memory.Bank,
        "pk",
        "name mission retain_mission observations_mission extraction_mode enable_observations "
        "skepticism literalism empathy daily_token_cap created_at updated_at retain_custom_instructions "
        "retain_chunk_size retain_strategies retain_default_strategy entity_labels entities_allow_free_form "
        "consolidation_strategies http_options retention_days log_reads label_prefixes",
    ),
    Table("alias", BankAlias, "bank", "alias primary"),
    Table("document", memory.Document, "bank", "external_id tags replaced_at created_at updated_at"),
    Table(
        "passage",
        memory.Passage,
        "bank",
        "id document position text starts_item speaker context timestamp utc_offset tags metadata key "
        "strategy corrected role words heading fact_type "
        "observation_scopes entities extracted searchable extraction_error created_at original",
    ),
    Table(
        "unit",
        memory.MemoryUnit,
        "bank",
        "id document passage position fact_type text speaker context tags metadata mentioned_at "
        "key occurred_start occurred_end observation_scopes proof_count consolidated_at consolidation_failed_at "
        "consolidation_error invalidated_at invalidation_reason indexed edited_at created_at updated_at "
        "role label_tags judged search_only",
    ),
    # Before the observations' sources, which a change to a link would withdraw. Keys make their links again.
    Table(
        "supersession",
        memory.Supersession,
        "old__bank",
        "old new decided_by created_at undone_at suspended confidence takes_back start end",
        only=~Q(decided_by="key", undone_at=None),
    ),
    Table("possible_change", memory.PossibleChange, "old__bank", "old new confidence"),
    Table("observation_source", memory.ObservationSource, "observation__bank", "observation fact"),
    Table(
        "observation_history",
        memory.ObservationHistory,
        "observation__bank",
        "observation text proof_count mentioned_at occurred_start occurred_end added_sources reason changed_at",
    ),
    Table("entity", memory.Entity, "bank", "id name key kind aliases created_at"),
    Table("mention", memory.Mention, "entity__bank", "unit entity named_as opening"),
    Table("causal_link", memory.CausalLink, "cause__bank", "cause effect"),
    Table(
        "mental_model",
        MentalModel,
        "bank",
        "id slug name source_query tags tags_match tag_groups fact_types max_tokens mode "
        "refresh_after_consolidation refresh_cron min_refresh_interval_seconds content evidence note extractive "
        "seen_revision answered last_refreshed_at stale_since refresh_failures last_refresh_failed_at created_at "
        "sources origins first_said_at",
    ),
    Table(
        "mental_model_history",
        MentalModelHistory,
        "mental_model__bank",
        "mental_model content evidence changed_at sources origins first_said_at",
    ),
    Table("knowledge_node", KnowledgeNode, "bank", "id parent name mental_model created_at"),
    Table("directive", Directive, "bank", "id name content priority is_active tags created_at updated_at"),
    Table(
        "unfinished_retain",
        memory.AsyncOperation,
        "bank",
        "id status task_payload result error_message progress_done progress_total created_at finished_at",
        only=Q(operation_type="retain")
        & (Q(status__in=["pending", "processing", "failed"]) | CANCELLED_WITH_TEXT),
    ),
    Table(
        "scope",
        memory.ScopeRevision,
        "bank",
        "tags fact_type digest units revision added_revision edited_revision removed_revision changed_at",
    ),
    Table("deleted_document", memory.DeletedDocument, "bank", "digest"),
    Table("erased_passages", memory.ErasedPassages, "bank", "digest salt passages"),
    Table("seen_chat", SeenChat, "bank", "digest salt ids texts"),
    Table("pause", Pause, "bank", "digest"),
    Table("counter", memory.BankCounter, "bank", "revision"),
]
