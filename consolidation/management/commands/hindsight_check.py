from typing import Any

from django.core.management.base import CommandError, CommandParser

from consolidation.health.invariants import Finding, audit
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Audit the invariants of the stored data, and exit non-zero on a breach. It changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank", nargs="?", metavar="BANK", help="default: every bank")
        self.add_json_argument(parser)

    def handle(self, *args: Any, bank: str | None, **options: Any) -> None:
        findings = audit(bank)
        broken = [finding.name for finding in findings if finding.count]
        self.report({"ok": not broken, "checks": findings}, "\n".join(map(describe, findings)))
        if broken:
            raise CommandError(f"Found {'; '.join(broken)}.")


def describe(finding: Finding) -> str:
    if not finding.count:
        return f"ok      no {finding.name}"
    examples = ", ".join(finding.examples) + (", ..." if finding.count > len(finding.examples) else "")
    return f"BREACH  {finding.name}: {finding.count:,} ({examples})\n        {finding.remedy}"
