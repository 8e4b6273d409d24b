"""Sample data that many tests start from is made once, and then its rows are copied."""

import copy
import functools
import re
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db import connection, transaction

from memory.models import Bank
from tests.database import data_tables

TIME = re.compile(rb"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d")


def replayed(build):
    """For a function that fills a database which has no bank yet, and leaves nothing behind but rows.

    Its first call with the same arguments and settings is real. Later ones get its rows, ids included, with
    their times moved up to now, and a copy of its result. So patch what it calls only after it has run.
    """
    recordings = []

    @functools.wraps(build)
    def replay(*args, **kwargs):
        if Bank.objects.exists():
            return build(*args, **kwargs)
        ours = {name: getattr(settings, name) for name in dir(settings) if name.startswith("HINDSIGHT_")}
        ours.pop("HINDSIGHT_LLM_BASE_URL", None)  # Each test's scripted server has another port.
        given = args, kwargs, ours
        if recording := next((recording for key, recording in recordings if key == given), None):
            recording.play()
        else:
            recordings.append((given, recording := Recording(lambda: build(*args, **kwargs))))
        return copy.deepcopy(recording.result)

    return replay


class Recording:
    def __init__(self, build):
        before, self.began = all_rows(), now().replace(microsecond=0)
        self.result = build()
        after, self.ended = all_rows(), now()
        assert all({*before[table]} <= {*after[table]} for table in before), "Only new rows can be replayed."
        self.rows = {table: [row for row in after[table] if row not in before[table]] for table in after}

    def play(self):
        age = timedelta(seconds=(now() - self.ended).seconds)

        def moved(match):
            time = datetime.fromisoformat(match[0].decode())
            return (time + age).isoformat(chr(match[0][10])).encode() if time >= self.began else match[0]

        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(
                "SET LOCAL session_replication_role = replica"
            )  # The triggers' rows are recorded too.
            for table, rows in self.rows.items():
                if rows:
                    with cursor.copy(f"COPY {table} FROM STDIN") as stream:
                        stream.write(TIME.sub(moved, b"".join(rows)))
            cursor.execute("SET LOCAL session_replication_role = DEFAULT")


def now():
    return datetime.now(UTC).replace(tzinfo=None)


def all_rows():
    rows = {}
    with connection.cursor() as cursor:
        for table in data_tables():
            with cursor.copy(f"COPY {table} TO STDOUT") as stream:
                rows[table] = [bytes(row) for row in stream]
    return rows
