"""The entry points of the standalone project: `manage.py` and the `hindsight` console script."""

import os
import sys

from django.core.management import execute_from_command_line

from memory.errors import Misconfigured


def manage() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hindsight.settings")
    try:
        execute_from_command_line()
    except Misconfigured as error:
        sys.exit(f"CommandError: {error}")
