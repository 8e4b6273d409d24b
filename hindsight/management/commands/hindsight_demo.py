import contextlib
import json
import textwrap
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from typing import Any

from django.core.management import CommandError, call_command
from django.template.defaultfilters import pluralize

from consolidation.api import create_mental_model
from consolidation.models import MentalModel
from memory.api import recall, retain
from memory.errors import Conflict
from memory.management.base import HindsightCommand
from memory.models import AsyncOperation, MemoryUnit

BANK = "demo"
MODEL = "larkspur"
QUESTION = "Why did the rye flour not come?"
CHANGED = "How soon does the Osprey Hotel pay its invoices?"
CHANGE = "The Osprey Hotel now pays its invoices after 30 days."


class Command(HindsightCommand):
    help = "Take a small sample through retain, consolidation, refresh and recall, in the bank `demo`."

    def handle(self, *args: Any, **options: Any) -> None:
        month_began = datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        self.retain_sample(month_began)
        self.heading("2. Workers consolidate the facts and refresh the mental model")
        call_command("hindsight_worker", drain=True, stdout=self.stdout, stderr=self.stderr)
        self.show_observations()
        self.show_model()
        self.heading(f"4. Recall: {QUESTION}")
        for found in recall(BANK, QUESTION, limit=3).results:
            self.report(None, f"  {found.mentioned_at:%Y-%m-%d}  {found.text}")
        self.show_change(month_began)
        self.stdout.write("\nTo browse all this in the admin, run `make serve` or `hindsight serve`.")

    def heading(self, text: str) -> None:
        self.stdout.write(f"\n{text}", self.style.MIGRATE_HEADING)
        self.stdout.flush()

    def retain_sample(self, changed_at: datetime) -> None:
        lines = (files("hindsight.standalone") / "demo.jsonl").read_text(encoding="utf-8").splitlines()
        change = {"document_id": "osprey-new-terms", "tags": ["customer:osprey"], "timestamp": changed_at}
        items = [*map(json.loads, lines), {**change, "content": CHANGE}]
        self.heading(f"1. Retain {len(items)} notes and chat turns of an imaginary food wholesaler")
        stored = retain(BANK, items)
        self.stdout.write(f"  {stored.facts_added} facts added, {stored.passages_kept} passages unchanged")
        with contextlib.suppress(Conflict):
            create_mental_model(
                BANK,
                slug=MODEL,
                name="Larkspur Bakery",
                source_query="What should we remember when we deliver to Larkspur Bakery?",
                tags=["customer:larkspur"],
                refresh_after_consolidation=True,
            )

    def show_observations(self) -> None:
        unfinished = AsyncOperation.objects.pending().filter(bank_id=BANK).exclude(waiting_reason="").first()
        if unfinished:
            raise CommandError(f"{unfinished} has been put off. {unfinished.waiting_reason}")
        observations = MemoryUnit.objects.filter(bank_id=BANK, fact_type="observation")
        self.stdout.write("  Observations:")
        for unit in observations.order_by("-proof_count", "text"):
            self.report(
                None,
                f"  {unit.proof_count} source{pluralize(unit.proof_count)}  {unit.text}  [{', '.join(unit.tags)}]",
            )

    def show_model(self) -> None:
        model = MentalModel.objects.get(bank_id=BANK, slug=MODEL)
        self.heading(f"3. Mental model: {model.source_query}")
        self.report(None, textwrap.indent(model.content.strip(), "  "))

    def show_change(self, changed_at: datetime) -> None:
        self.heading("5. A fact changes, and the answer follows")
        self.stdout.write(f'  The last note, of {changed_at:%Y-%m-%d}, was "{CHANGE}"')
        self.stdout.write("  It is plain text, with no key or id to say which fact it replaces.")
        self.stdout.write(f"\n  {CHANGED}")
        last_month = (changed_at - timedelta(days=1)).date()
        for label, as_of, limit in [("Today", None, 2), (f"Last month (as_of={last_month})", last_month, 1)]:
            self.stdout.write(f"\n  {label}:")
            for found in recall(BANK, CHANGED, types=["world"], as_of=as_of, limit=limit).results:
                state = "true then" if as_of else "current"
                if found.superseded_at:
                    state = f"replaced on {found.superseded_at:%Y-%m-%d}"
                self.report(None, f"    {found.text}  [{state}]")
