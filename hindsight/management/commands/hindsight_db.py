from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from hindsight.embedded.server import Server
from memory.errors import Misconfigured
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Start, stop or show the embedded PostgreSQL server. Other commands start it when they need it."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["start", "stop", "status"])
        self.add_json_argument(parser)

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if "DATA_DIR" not in settings.DATABASES["default"]:
            raise Misconfigured(
                "The embedded server is not in use: DATABASE_URL or your own settings name a database."
            )
        server = Server(settings.HINDSIGHT_DATA_DIR)
        if action == "start":
            server.start()
        elif action == "stop":
            server.stop()
        pid = server.pid()
        result = {"running": bool(pid), "pid": pid, "data_dir": str(server.data_dir), "url": server.url}
        state = f"running (pid {pid})" if pid else "stopped"
        self.report(result, f"PostgreSQL is {state}.\nData: {server.cluster}\nURL:  {server.url}")
