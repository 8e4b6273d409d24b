"""Templates: a bank's settings, mental models and directives, with none of its memories."""

from collections import Counter
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from consolidation import api
from consolidation.models import Directive, MentalModel
from hindsight.api.config import Config, notes_on, overrides_of
from hindsight.api.directives import DirectiveCreate
from hindsight.api.mental_models import ModelCreate, create_mental_model
from hindsight.api.routing import Router
from hindsight.api.triggers import trigger_of
from hindsight.api.wire import In, Out, attributes
from memory.api import change_bank
from memory.database import atomic, connection
from memory.errors import InvalidInput
from memory.models import Bank

router = Router(tags=["Templates"])

MAX_ENTRIES = 1000


class TemplateConfig(Config):
    null_clears = ()


class TemplateModel(ModelCreate):
    id: str = Field(min_length=1)


class Template(In):
    version: Literal["1"]
    bank: TemplateConfig = Field(default_factory=TemplateConfig)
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


@router.post("import", response=Imported)
def import_template(bank_id: str, body: Template, dry_run: bool = False) -> Imported:
    """All of it or nothing. Models are matched by id and directives by name, and what it leaves out stays."""
    if twice := [key for key, count in Counter(m.id for m in body.mental_models).items() if count > 1]:
        raise InvalidInput(f"The template has the id {twice[0][:80]!r} twice.")

    def change() -> Imported:
        reply = Imported(bank_id=bank_id, config_applied=bool(body.bank.given()), dry_run=dry_run)
        reply.notes = notes_on(body.bank.apply(bank_id))
        for model in body.mental_models:
            import_model(reply, model)
        for directive in body.directives:
            import_directive(reply, directive)
        return reply

    with atomic():
        reply = change_bank(bank_id, change)
        if dry_run:  # It does the work and takes it back, so it finds every fault that the import would.
            connection.set_rollback(True)
            reply.operation_ids = []
    return reply


def import_model(reply: Imported, given: TemplateModel) -> None:
    reply.notes += [note for note in given.trigger.notes() if note not in reply.notes]
    if model := MentalModel.objects.filter(bank=reply.bank_id, slug=given.id).first():
        reply.mental_models_updated.append(given.id)
        if "edited question" in api.update_mental_model(model, **given.as_fields()).stale_reasons:
            reply.operation_ids.append(api.submit_refresh(model).operation_id)
    else:
        reply.mental_models_created.append(given.id)
        created = create_mental_model(reply.bank_id, given)
        reply.operation_ids.append(created["operation_id"])


def import_directive(reply: Imported, given: DirectiveCreate) -> None:
    """Directives may share a name. Those are matched in the order in which they were made, as they are exported."""
    earlier = [*reply.directives_updated, *reply.directives_created].count(given.name)
    namesakes = Directive.objects.filter(bank=reply.bank_id, name=given.name).order_by("created_at")
    if known := namesakes[earlier:].first():
        reply.directives_updated.append(given.name)
        api.update_directive(known, **given.given())
    else:
        reply.directives_created.append(given.name)
        api.create_directive(reply.bank_id, **given.given())


@router.get("export")
def export_template(bank: Bank) -> Any:
    """A knowledge page comes as its mental model. To keep the tree, clone with `include_data=false`."""
    models = [
        {
            "id": model.slug,
            **attributes(model, "name", "source_query", "tags", "max_tokens"),
            "trigger": trigger_of(model),
        }
        for model in bank.mental_models.defer("content", "evidence").order_by("created_at")
    ]
    rules = list(bank.directives.order_by("created_at").values(*DirectiveCreate.model_fields))
    return {"version": "1", "bank": overrides_of(bank), "mental_models": models, "directives": rules}


@router.get("/v1/bank-template-schema")
def get_template_schema() -> Any:
    """The JSON Schema of a template."""
    return Template.model_json_schema()
