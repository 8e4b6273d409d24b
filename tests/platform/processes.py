"""Running the project's commands as real processes."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]
FORK_SERVER = multiprocessing.get_context("forkserver")
FORK_SERVER.set_forkserver_preload(["tests.platform.preloaded"])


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


class Forked(Running):
    """A management command that starts at once, as a fork of a process that has loaded the project."""

    def __init__(self, arguments, log, **options):
        self.log, self.seen = log, set()
        log.touch()
        self.child = FORK_SERVER.Process(target=_manage, args=(arguments, log), kwargs=options)
        self.child.start()
        self.process = psutil.Process(self.child.pid)

    def wait(self):
        self.child.join(60)
        assert self.child.exitcode is not None, "timed out"
        return self.child.exitcode


def _manage(arguments, log, database, **changed_settings):
    from django.conf import settings

    import tests.platform.preloaded  # noqa: F401  The fork server hides a failure to import it.
    from hindsight.cli import manage

    os.setsid()
    with open(log, "w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    multiprocessing.set_start_method(None, force=True)  # Back to the default.
    settings.DATABASES["default"] |= database
    for name, value in changed_settings.items():
        setattr(settings, name, value)
    sys.argv = ["manage.py", *arguments]
    manage()
