from typing import Any

from django.core.management.base import CommandParser

from memory.files.mem0_banks import retain_by_user
from memory.files.paths import sources_at
from memory.management.base import HindsightCommand
from memory.management.commands.hindsight_retain import summary


class Command(HindsightCommand):
    help = "Load what Mem0's get_all returned into a bank for each user. A rerun skips what is unchanged."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "paths", nargs="+", metavar="FILE", help="a JSON file or a folder of them; - reads standard input"
        )
        add("--prefix", default="user-", help="a bank's id is this and the user_id (default: user-)")
        add("--others", default="mem0", metavar="BANK", help="for memories with no user_id (default: mem0)")
        add("--background", action="store_true", help="queue the work for the workers and return")
        add("--skip-bad", action="store_true", help="report unreadable memories, and retain the rest")
        self.add_json_argument(parser)

    def handle(self, paths: list[str], **options: Any) -> None:
        chosen = {name: options[name] for name in ("prefix", "others", "background", "skip_bad")}
        results = retain_by_user(sources_at(paths, None, self.warn), warn=self.warn, **chosen)
        self.report(results, "\n".join(summary(result, options["background"]) for result in results))
