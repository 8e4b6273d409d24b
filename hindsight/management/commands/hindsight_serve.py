import secrets
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import ALL_CHECKS, CommandError, CommandParser

from hindsight.standalone.migrating import migrate, setup_lock
from memory.errors import Misconfigured
from memory.management.base import HindsightCommand
from memory.supervisor.group import Group
from memory.supervisor.loop import Supervisor, prepare_connections


class Command(HindsightCommand):
    help = "Migrate, then serve the admin and the API, with background workers."
    requires_system_checks = ALL_CHECKS

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument(
            "--port", type=int, default=8888, help="0 picks a free one (default: %(default)s)"
        )
        parser.add_argument(
            "--workers", type=int, metavar="N", help="background workers; 0 for none (default: 2)"
        )

    def handle(self, *args: Any, host: str, port: int, workers: int | None, **options: Any) -> None:
        if settings.ROOT_URLCONF != "hindsight.urls":  # It would migrate the host and add a superuser to it.
            raise Misconfigured(
                "This serves the standalone project. Use your own web server and `hindsight_worker`."
            )
        supervisor = Supervisor(workers)
        from hindsight.standalone.web import listen, serve  # A host project need not have waitress.

        prepare_connections()
        with listen(host, port) as listener:
            migrate()
            self.create_first_admin()
            address = f"[{host}]" if ":" in host else host
            self.stdout.write(f"Serving on http://{address}:{listener.getsockname()[1]}/ (stop with Ctrl-C)")
            self.stdout.flush()
            web = Group(lambda: serve(listener, settings.WEB_CONCURRENCY))
        if not supervisor.run(beside=web):
            raise CommandError(f"The web server exited with code {web.leader.exitcode}.")

    def create_first_admin(self) -> None:
        with setup_lock():
            if not User.objects.exists():
                password = secrets.token_urlsafe(18)
                User.objects.create_superuser("admin", password=password)
                self.stdout.write("Created the user `admin`. Its password is shown only this once;")
                self.stdout.write("the command `changepassword admin` sets another.")
                self.stdout.write(f"Admin password: {password}")
