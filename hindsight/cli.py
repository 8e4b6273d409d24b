"""The entry points of the standalone project: `manage.py` and the `hindsight` console script."""

import gc
import os
import sys

import django
from django.conf import settings
from django.core.management import CommandError, execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError

from hindsight.extras import require_server
from hindsight.standalone.migrating import migrate
from memory.errors import Misconfigured

PREFIX = "hindsight_"


def manage() -> None:
    _run(short_names=False)


def main() -> None:
    """`hindsight serve` is `manage.py hindsight_serve`. Django's own commands keep their names."""
    _run(short_names=True)


def _run(*, short_names: bool) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hindsight.settings")
    program, *arguments = sys.argv
    try:
        require_server()
        _set_up()
        if short_names:
            if arguments in ([], ["help"], ["-h"], ["--help"]):
                print(_usage())
                return
            position = 1 if arguments[0] == "help" else 0
            if PREFIX + arguments[position] in get_commands():
                arguments[position] = PREFIX + arguments[position]
        if _needs_embedded_schema(arguments):
            migrate()
        execute_from_command_line([program, *arguments])
    except (Misconfigured, CommandError) as error:
        sys.exit(f"CommandError: {error}")
    except OperationalError as error:
        if "--traceback" in arguments:
            raise
        sys.exit(f"CommandError: PostgreSQL failed: {' '.join(str(error).split())}")


def _set_up() -> None:
    """What is imported stays for good, so looking for garbage in it would only slow the start and the exit."""
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()


def _needs_embedded_schema(arguments: list[str]) -> bool:
    """The embedded database migrates itself. An external one changes only when its owner asks."""
    command = arguments[0] if arguments else ""
    return (
        "DATA_DIR" in settings.DATABASES["default"]
        and command in get_commands()
        and command.startswith((PREFIX, "createsuperuser"))
        and command not in ("hindsight_db", "hindsight_models")
        and not {"-h", "--help"} & set(arguments)
    )


def _usage() -> str:
    lines = ["usage: hindsight COMMAND [--help] ...", ""]
    for name, app in sorted(get_commands().items()):
        if name.startswith(PREFIX):
            summary = load_command_class(app, name).help.split(". ")[0].rstrip(".")
            lines.append(f"  {name.removeprefix(PREFIX):<13}{summary}")
    return "\n".join([*lines, "", "Django's own commands, such as migrate and changepassword, work too."])
