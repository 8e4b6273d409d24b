"""django-q2 tasks that a test can watch and hold up through files."""

import os
import time
from pathlib import Path


def mark(path):
    Path(f"{path}.draft").write_text(str(os.getpid()))
    Path(f"{path}.draft").rename(path)


def hold(folder):
    mark(folder / "started")
    while not (folder / "release").exists():
        time.sleep(0.02)
    mark(folder / "finished")
