"""A private PostgreSQL server in the data folder, shared by every process that uses that folder.

It has no TCP port. Its socket lies inside the cluster's 0700 folder, which is all that guards it.
"""

import contextlib
import hashlib
import os
import shutil
import stat
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil
from psycopg import conninfo, pq

from hindsight.embedded.binaries import bin_dir
from memory.errors import Misconfigured

with contextlib.suppress(ImportError):  # Windows has neither.
    import fcntl
    import pwd

NAME = "hindsight"
PORT = 5432
MAX_SOCKET_FOLDER_BYTES = 85
WAIT_SECONDS = 120
# A quarter of the memory, as PostgreSQL advises, up to what a million units need. It is taken only as it fills.
CACHE_MB = min(psutil.virtual_memory().total // 4 // 2**20, 4096)

CONFIGURATION = f"""
listen_addresses = ''
port = {PORT}
unix_socket_directories = '.'
max_connections = 200
shared_buffers = {CACHE_MB}MB
work_mem = 16MB
maintenance_work_mem = 256MB
random_page_cost = 1.1
jit = off
timezone = 'UTC'
# Containers give /dev/shm only 64 MB, too little for a parallel index build.
dynamic_shared_memory_type = mmap
# Statements and error details hold stored text, which must not outlive its deletion in a log.
log_min_error_statement = panic
log_error_verbosity = terse
log_checkpoints = off
"""


class Server:
    def __init__(self, data_dir: Path) -> None:
        if not find_spec("fcntl"):
            raise Misconfigured(
                "The embedded PostgreSQL needs Linux, macOS or WSL. Set DATABASE_URL to your own."
            )
        self.data_dir = data_dir
        self.cluster = data_dir / "postgres"
        self.log = self.cluster / "server.log"

    def database_settings(self) -> dict[str, Any]:
        return {
            "ENGINE": "hindsight.embedded",
            "DATA_DIR": str(self.data_dir),
            "HOST": str(self.socket_dir),
            "PORT": PORT,
            "NAME": NAME,
            "USER": NAME,
        }

    @property
    def url(self) -> str:
        return f"postgres://{NAME}@/{NAME}?host={quote(str(self.socket_dir))}"

    @property
    def socket_dir(self) -> Path:
        """Where clients find the socket: a short link, if libpq cannot take the cluster's own path."""
        path = os.fsencode(self.cluster)
        if len(path) <= MAX_SOCKET_FOLDER_BYTES and b"," not in path:
            return self.cluster
        return Path(f"/tmp/django-hindsight-{os.geteuid()}", hashlib.sha256(path).hexdigest()[:16])

    def link_socket(self) -> None:
        link = self.socket_dir
        if link == self.cluster:
            return
        link.parent.mkdir(mode=0o700, exist_ok=True)
        folder = link.parent.lstat()
        if not stat.S_ISDIR(folder.st_mode) or folder.st_uid != os.geteuid() or folder.st_mode & 0o077:
            raise Misconfigured(
                f"{link.parent} is not a private folder. Remove it, or choose a shorter HINDSIGHT_DATA_DIR."
            )
        with contextlib.suppress(FileExistsError):
            link.symlink_to(self.cluster)

    def pid(self) -> int | None:
        """The running server's process id. A pid file outlives a crash, and its number gets reused."""
        try:
            process = psutil.Process(int(self._pid_file()[0]))
            if process.name() != "postgres" or process.status() == psutil.STATUS_ZOMBIE:
                return None
            with contextlib.suppress(psutil.AccessDenied):
                if not self.cluster.samefile(process.cwd()):
                    return None
            return process.pid
        except (IndexError, ValueError, FileNotFoundError, psutil.NoSuchProcess):
            return None

    def start(self) -> None:
        """Return once the server accepts connections."""
        with self._lock():
            self.link_socket()
            if not self.cluster.exists():
                self._create()
            deadline = time.monotonic() + WAIT_SECONDS
            while not self._accepts_connections():
                if not self.pid():
                    self._launch()
                    return
                if time.monotonic() > deadline:
                    raise Misconfigured(f"The embedded PostgreSQL does not answer. See {self.log}.")
                time.sleep(0.1)

    def stop(self) -> None:
        with self._lock():
            if self.pid():
                self._run(self.cluster, "pg_ctl", "stop", "--mode=fast", f"--timeout={WAIT_SECONDS}")

    def _pid_file(self) -> list[str]:
        try:
            return (self.cluster / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return []
        except PermissionError:
            raise Misconfigured(
                f"{self.cluster} belongs to another user. Run as that user, or set HINDSIGHT_DATA_DIR."
            ) from None

    def _accepts_connections(self) -> bool:
        address = conninfo.make_conninfo(host=str(self.socket_dir), port=PORT, user=NAME, dbname=NAME)
        return pq.PGconn.ping(address.encode()) == pq.Ping.OK

    @contextlib.contextmanager
    def _lock(self) -> Iterator[None]:
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(self.data_dir / "postgres.lock", "a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield
        except OSError as error:
            raise Misconfigured(f"Cannot run the embedded PostgreSQL in {self.data_dir}: {error}") from error

    def _create(self) -> None:
        """Build the cluster under another name, so that an interrupted run leaves no half of one."""
        draft = self.data_dir / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if os.geteuid() == 0:
            account = _unprivileged_account()
            os.chown(draft, account.pw_uid, account.pw_gid)
        # Under the C locale, text search leaves accented capitals as they are.
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        self._run(
            draft, "initdb", "--auth=trust", "--encoding=UTF8", f"--locale={locale}", f"--username={NAME}"
        )
        with open(draft / "postgresql.conf", "a") as configuration:
            configuration.write(CONFIGURATION)
        self._run(draft, "postgres", "--single", "postgres", stdin=f"CREATE DATABASE {NAME}\n")
        draft.rename(self.cluster)

    def _launch(self) -> None:
        # After a crash, PostgreSQL takes any process that has the old pid for a live server. Without
        # the pid file it still refuses to start while a backend holds the old shared memory.
        for stale in ["postmaster.pid", f".s.PGSQL.{PORT}.lock"]:
            (self.cluster / stale).unlink(missing_ok=True)
        try:
            self._run(self.cluster, "pg_ctl", "start", f"--log={self.log.name}", f"--timeout={WAIT_SECONDS}")
        except Misconfigured as error:
            lines = self.log.read_text(errors="replace").splitlines() if self.log.exists() else []
            cause = next((line for line in reversed(lines[-10:]) if "FATAL" in line), str(error))
            raise Misconfigured(f"The embedded PostgreSQL did not start: {cause} (see {self.log})") from error

    def _run(self, cluster: Path, program: str, *arguments: str, stdin: str = "") -> None:
        as_root = os.geteuid() == 0
        identity: dict[str, Any] = {}
        if as_root:
            owner = cluster.stat()
            identity = {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
        # PostgreSQL refuses root, and the account that runs it instead may be unable to walk down to
        # the cluster. Started inside it, it needs no right to any parent folder.
        here = "/proc/self/cwd" if as_root and sys.platform == "linux" else "."
        result = subprocess.run(
            [bin_dir(for_another_user=as_root) / program, *arguments],
            cwd=cluster,
            env={"PGDATA": here, "PATH": os.defpath, "LC_ALL": "C"},
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            start_new_session=True,
            **identity,
        )
        if result.returncode:
            raise Misconfigured(f"{program} failed: {' '.join(result.stderr.split()) or result.returncode}")


def _unprivileged_account() -> "pwd.struct_passwd":
    for name in ["postgres", "nobody"]:
        with contextlib.suppress(KeyError):
            return pwd.getpwnam(name)
    raise Misconfigured("PostgreSQL does not run as root. Add a `postgres` user, or run as a normal user.")
