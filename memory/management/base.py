"""What every `hindsight_*` command shares: one-line errors and `--json`."""

import dataclasses
import json
import re
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.serializers.json import DjangoJSONEncoder
from django.db import OperationalError, ProgrammingError
from psycopg.errors import UndefinedTable
from tqdm import tqdm

from memory.errors import HindsightError
from memory.events.actors import Actor, acting, current_actor

TERMINAL_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        if dataclasses.is_dataclass(o) and not isinstance(o, type):
            return dataclasses.asdict(o)
        return super().default(o)


class HindsightCommand(BaseCommand):
    # Django's other checks import every view, which would double the time of a short command.
    requires_system_checks: Any = ["hindsight"]

    def execute(self, *args: Any, **options: Any) -> Any:
        self.as_json = options.get("json", False)
        name = current_actor.get().name or f"command:{self.__module__.rpartition('.')[2]}"
        try:
            with acting(Actor(name, "command")):
                return super().execute(*args, **options)
        except HindsightError as error:
            raise CommandError(str(error)) from error
        except OperationalError as error:
            raise CommandError(f"PostgreSQL failed: {' '.join(str(error).split())}") from error
        except ProgrammingError as error:
            if isinstance(error.__cause__, UndefinedTable):
                raise CommandError("The database has no tables yet. Run `migrate` first.") from error
            raise

    def add_json_argument(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the result as JSON")

    def warn(self, message: str) -> None:
        with tqdm.external_write_mode(file=sys.stderr):
            self.stderr.write(TERMINAL_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", message), self.style.WARNING)

    def report(self, result: Any, text: str) -> None:
        """Print `result` under `--json`, otherwise `text`, in which stored text cannot steer the terminal."""
        if self.as_json:
            self.stdout.write(json.dumps(result, cls=Encoder))
        else:
            self.stdout.write(TERMINAL_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text))
