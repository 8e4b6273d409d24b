"""Running the project's commands as real processes."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def clean_env(**extra):
    """This environment, without what would steer the project."""
    steering = ("HINDSIGHT_", "DJANGO_", "DATABASE_URL", "SECRET_KEY", "PYTHONPATH", "GIT_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(steering)}
    # An empty value also keeps a developer's .env from supplying one.
    blank = {"DATABASE_URL": "", "SECRET_KEY": "", "HINDSIGHT_LLM_MODEL": "", "HINDSIGHT_LLM_PROVIDER": ""}
    return {**kept, **blank, **{name: str(value) for name, value in extra.items()}}


def run(command, *, check=True, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert not (check and result.returncode), result.stdout + result.stderr
    return result


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {condition}"
        time.sleep(0.05)
    return result


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Running:
    """A command in the background, which remembers every descendant that it has been seen to have."""

    def __init__(self, command, log, **options):
        self.log = log
        with open(log, "w") as output:
            self.process = psutil.Popen(
                command, stdout=output, stderr=subprocess.STDOUT, start_new_session=True, **options
            )
        self.seen = set()

    @property
    def output(self):
        return self.log.read_text()

    def family(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            self.seen.update(self.process.children(recursive=True))
        return [process for process in self.seen if is_alive(process)]

    def wait(self):
        return self.process.wait(60)

    def kill_all(self):
        for process in [self.process, *self.family()]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.wait()
