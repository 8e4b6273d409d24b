from typing import Any

from django.core.management.base import CommandParser

from consolidation.api import consolidate, reconsolidate, retry_set_aside
from consolidation.health.status import worker_hint
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Queue consolidation of a bank's backlog."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("--tag", action="append", help="only facts with all these tags; may be repeated")
        parser.add_argument(
            "--retry", action="store_true", help="first put set-aside facts back in the backlog"
        )
        parser.add_argument(
            "--again",
            action="store_true",
            help="consolidate all current facts again",
        )
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        again = f" Facts to look at again: {reconsolidate(options['bank']):,}." if options["again"] else ""
        sent = consolidate(options["bank"], observation_scopes=options["tag"] and [options["tag"]])
        retried = (
            f" Set-aside facts put back: {retry_set_aside(options['bank'])}." if options["retry"] else ""
        )
        state = "Already queued" if sent.deduplicated and not again else "Queued"
        self.report(sent, f"{state} as operation {sent.operation_id}.{again}{retried}{worker_hint()}")
