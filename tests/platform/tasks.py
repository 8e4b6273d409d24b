"""django-q2 tasks that a test can watch and hold up through files."""

import os
import re
import resource
import signal
import time
from pathlib import Path

from django.conf import settings

from memory.operations import runner
from memory.operations.kinds import KINDS, Kind
from memory.testing import HashEmbedder


def mark(path):
    Path(f"{path}.draft").write_text(str(os.getpid()))
    Path(f"{path}.draft").rename(path)


def hold(folder):
    mark(folder / "started")
    while not (folder / "release").exists():
        time.sleep(0.02)
    mark(folder / "finished")


def crash(lease):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.abort()


def hang(lease):
    re.fullmatch("(a+)+b", "a" * 100)


class Embedder(HashEmbedder):
    """Given "kill it" it dies as under the out-of-memory killer. Given "hold FOLDER" it waits."""

    def encode(self, texts):
        for verb, _, folder in (text.partition(" ") for text in texts):
            if verb == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if verb == "hold":
                hold(Path(folder))
        return super().encode(texts)


def make_retains_deadly(job):
    """In this worker alone. Its lease outlasts the watchdog, as the default one does."""
    KINDS["retain"] = Kind(job)
    settings.HINDSIGHT_LEASE_SECONDS, runner.HANG_SECONDS = 60, 0.5
