from typing import Any

from django.core.management.base import CommandParser

from consolidation.health.local_models import local_models
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "List or download the local models that the settings name. It needs no database."
    requires_system_checks: Any = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", nargs="?", choices=["list", "download"], default="list")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        for model in local_models():
            if action == "download":
                model.load()
            place = f"in {model.files.tokenizer.parent}" if model.files.are_stored() else "missing"
            self.stdout.write(f"{model.setting}: {model.files.model}, {place}")
