from typing import Any

from django.core.management.base import ALL_CHECKS, CommandError, CommandParser
from django.utils import timezone

from memory.errors import InvalidInput
from memory.management.base import HindsightCommand
from memory.models import AsyncOperation
from memory.supervisor.loop import Supervisor, prepare_connections


class Command(HindsightCommand):
    help = (
        "Run background work on a supervised django-q2 cluster. SIGTERM or Ctrl-C lets running tasks finish."
    )
    requires_system_checks = ALL_CHECKS

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--drain", action="store_true", help="exit once nothing is running or due")
        parser.add_argument(
            "--workers", type=int, metavar="N", help="worker processes (default: Q_CLUSTER's)"
        )

    def handle(self, *args: Any, drain: bool, workers: int | None, **options: Any) -> None:
        if workers is not None and workers < 1:
            raise InvalidInput("--workers must be 1 or more.")
        prepare_connections()
        supervisor = Supervisor(workers)
        if not drain and options["verbosity"]:
            self.stdout.write(f"Running {supervisor.workers} worker(s). Stop with Ctrl-C.")
            self.stdout.flush()
        started = timezone.now()
        interrupted = supervisor.run(drain=drain)
        if drain and interrupted:
            raise CommandError("Stopped before the work was drained. Nothing is lost: run it again.")
        if drain:
            failed = AsyncOperation.objects.failed().filter(finished_at__gte=started).count()
            waiting = AsyncOperation.objects.pending().count()
            if failed or waiting:
                self.stderr.write(f"Operations failed: {failed}; put off: {waiting}. See `hindsight_status`.")
