from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Q

from consolidation.api import mental_model_as_of, preview_refresh, submit_refresh
from consolidation.health.status import worker_hint
from consolidation.models import MentalModel
from memory.banks.configuration import get_bank
from memory.errors import NotFound
from memory.inputs.values import parse_text, quoted
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Queue a refresh of the stale mental models, or of one model."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank", nargs="?", help="default: every bank")
        parser.add_argument("model", nargs="?", help="a name or slug; refreshed even if it is fresh")
        parser.add_argument("--all", action="store_true", help="fresh models too")
        parser.add_argument("--full", action="store_true", help="rewrite delta-mode models whole")
        parser.add_argument(
            "--dry-run", action="store_true", help="print what would change, and save nothing"
        )
        parser.add_argument(
            "--as-of", metavar="TIME", help="print the answer as it stood then, and save nothing"
        )
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        rows, lines = [], []
        for model in self.chosen(options):
            row = {"bank_id": model.bank_id, "mental_model_id": model.pk, "name": model.name}
            if options["as_of"]:
                draft = mental_model_as_of(model, options["as_of"])
                rows.append({**row, "content": draft.content, "note": draft.note})
                lines.append(f"{model.bank_id} / {model.name}:\n{draft.content or draft.note}")
            elif options["dry_run"]:
                draft = preview_refresh(model, full=options["full"])
                rows.append({**row, "content": draft.content, "diff": draft.diff, "note": draft.note})
                lines.append(f"{model.bank_id} / {model.name}: {draft.note}\n{draft.diff or 'No change.'}")
            else:
                sent = submit_refresh(model, full=options["full"])
                rows.append({**row, **asdict(sent)})
                lines.append(f"{model.bank_id} / {model.name}: queued as operation {sent.operation_id}.")
        hint = "" if options["dry_run"] or options["as_of"] else worker_hint()
        self.report(rows, "\n".join(lines) + hint if lines else "No mental model needs a refresh.")

    def chosen(self, options: dict[str, Any]) -> list[MentalModel]:
        models = MentalModel.objects.order_by("bank_id", "name")
        if options["bank"] is not None:
            models = models.filter(bank=get_bank(options["bank"]))
        if options["model"] is None:
            return list(models if options["all"] or options["as_of"] else models.stale())
        name = parse_text(options["model"], "The model's name")
        if named := list(models.filter(Q(name=name) | Q(slug=name))):
            return named
        raise NotFound(f"Bank {quoted(options['bank'])} has no mental model {quoted(name)}.")
