"""Templates: a bank's settings, mental models and directives, with none of its memories."""

from collections import Counter
from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from consolidation import api
from consolidation.models import Directive, MentalModel
from hindsight.api.config import Config, notes_on, overrides_of
from hindsight.api.directives import DirectiveCreate, create_directive, update_directive
from hindsight.api.mental_models import ModelCreate, create_mental_model
from hindsight.api.triggers import trigger_of
from hindsight.api.wire import BankRouter, In, Out
from memory.banks.configuration import bank_or_draft, ensure_saved, get_bank
from memory.banks.locking import under_lock
from memory.database import atomic, connection
from memory.errors import InvalidInput
from memory.inputs.values import quoted

router = BankRouter(tags=["Templates"])
root_router = Router(tags=["Templates"])

MAX_ENTRIES = 1000


class TemplateConfig(Config):
    null_clears = ()


class TemplateModel(ModelCreate):
    id: str = Field(min_length=1)


class Template(In):
    version: Literal["1"]
    bank: TemplateConfig = TemplateConfig()
    mental_models: list[TemplateModel] = Field(default=[], max_length=MAX_ENTRIES)
    directives: list[DirectiveCreate] = Field(default=[], max_length=MAX_ENTRIES)


class Imported(Out):
    bank_id: str
    config_applied: bool
    dry_run: bool
    mental_models_created: list[str] = []
    mental_models_updated: list[str] = []
    directives_created: list[str] = []
    directives_updated: list[str] = []
    operation_ids: list[UUID | None] = []
    notes: list[str] = []


@router.post("/import", response=Imported)
def import_template(request: HttpRequest, bank_id: str, body: Template, dry_run: bool = False) -> Imported:
    """All of it or nothing. Models are matched by id and directives by name, and what it leaves out stays."""
    if twice := [key for key, count in Counter(m.id for m in body.mental_models).items() if count > 1]:
        raise InvalidInput(f"The template has the id {quoted(twice[0])} twice.")

    def change() -> Imported:
        reply = Imported(bank_id=bank_id, config_applied=bool(body.bank.given()), dry_run=dry_run)
        reply.notes = notes_on(body.bank.apply(bank_id))
        for model in body.mental_models:
            import_model(request, reply, model)
        for directive in body.directives:
            import_directive(request, reply, directive)
        return reply

    with atomic():
        ensure_saved(bank_or_draft(bank_id))
        reply = under_lock(bank_id, change)
        if dry_run:  # It does the work and takes it back, so it finds every fault that the import would.
            connection.set_rollback(True)
            reply.operation_ids = []
    return reply


def import_model(request: HttpRequest, reply: Imported, given: TemplateModel) -> None:
    reply.notes += [note for note in given.trigger.notes() if note not in reply.notes]
    if model := MentalModel.objects.filter(bank=reply.bank_id, slug=given.id).first():
        reply.mental_models_updated.append(given.id)
        if "edited question" in api.update_mental_model(model, **given.as_fields()).stale_reasons:
            reply.operation_ids.append(api.submit_refresh(model).operation_id)
    else:
        reply.mental_models_created.append(given.id)
        created = create_mental_model(request, reply.bank_id, given)
        reply.operation_ids.append(created["operation_id"])


def import_directive(request: HttpRequest, reply: Imported, given: DirectiveCreate) -> None:
    """Directives may share a name. Those are matched in the order in which they were made, as they are exported."""
    earlier = [*reply.directives_updated, *reply.directives_created].count(given.name)
    namesakes = Directive.objects.filter(bank=reply.bank_id, name=given.name).order_by("created_at")
    if known := namesakes[earlier:].first():
        reply.directives_updated.append(given.name)
        update_directive(request, reply.bank_id, str(known.pk), given)
    else:
        reply.directives_created.append(given.name)
        create_directive(request, reply.bank_id, given)


@router.get("/export")
def export_template(request: HttpRequest, bank_id: str) -> Any:
    """A knowledge page comes as its mental model. To keep the tree, clone with `include_data=false`."""
    bank = get_bank(bank_id)
    models = [
        {
            "id": model.slug,
            **{name: getattr(model, name) for name in ("name", "source_query", "tags", "max_tokens")},
            "trigger": trigger_of(model),
        }
        for model in bank.mental_models.defer("content", "evidence").order_by("created_at")
    ]
    rules = list(bank.directives.order_by("created_at").values(*DirectiveCreate.model_fields))
    return {"version": "1", "bank": overrides_of(bank), "mental_models": models, "directives": rules}


@root_router.get("/v1/bank-template-schema")
def get_template_schema(request: HttpRequest) -> Any:
    """The JSON Schema of a template."""
    return Template.model_json_schema()
