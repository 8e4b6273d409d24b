"""`python -m docs.example [PORT]` serves the site with a worker, on an embedded database of its own."""

import os
import sys
from pathlib import Path

import django
from django.core.management import call_command
from django.db import transaction

from memory.errors import HindsightError


def run(port):
    from docs.example.people import create_people
    from hindsight.standalone.migrating import migrate
    from hindsight.standalone.web import listen, serve
    from memory.supervisor.group import Group
    from memory.supervisor.loop import Supervisor, prepare_connections

    supervisor = Supervisor(1)
    prepare_connections()
    with listen("127.0.0.1", port) as listener:
        migrate()
        with transaction.atomic():
            create_people()
        print(
            f"The example is on http://127.0.0.1:{listener.getsockname()[1]}/ (stop with Ctrl-C)", flush=True
        )
        web = Group(lambda: serve(listener, 1))
    supervisor.run(beside=web)
    call_command("hindsight_db", "stop")


if __name__ == "__main__":
    # Anyone may sign in to it, so it never uses a database that you have set for other work.
    data = Path(os.environ.get("HINDSIGHT_DATA_DIR") or Path(__file__).parents[2] / ".hindsight") / "example"
    os.environ.update(
        DJANGO_SETTINGS_MODULE="docs.example.settings", DATABASE_URL="", HINDSIGHT_DATA_DIR=str(data)
    )
    django.setup()
    try:
        run(int(sys.argv[1]) if sys.argv[1:] else 8000)
    except HindsightError as error:
        sys.exit(str(error))
