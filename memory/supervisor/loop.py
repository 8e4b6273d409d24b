"""The supervisor: it keeps one cluster running, ticks, and stops in good order."""

import logging
import os
import signal
import sys
import time
from datetime import timedelta
from typing import Any

from django.db import Error, connections
from django.db.models.functions import Now
from django_q.conf import Conf

from memory.conf import conf
from memory.database import current
from memory.errors import InvalidInput, Misconfigured
from memory.host import following
from memory.models import AsyncOperation
from memory.operations import pulse
from memory.operations.leases import due
from memory.operations.tick import tick
from memory.supervisor.cluster import Cluster
from memory.supervisor.group import Group

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
RESTART_SECONDS = 1
ECHO_SECONDS = 0.2
# A drain sits out the backoff after an error, but not the longer one of a provider's outage.
SHORT_BACKOFF = timedelta(seconds=16)


class Supervisor:
    def __init__(self, workers: int | None = None) -> None:
        if not hasattr(os, "register_at_fork"):
            raise Misconfigured(
                "This command needs Linux, macOS or WSL. On Windows, run `manage.py qcluster` for background work."
            )
        self.workers: int = Conf.WORKERS if workers is None else workers
        if self.workers < 0:
            raise InvalidInput(f"The number of workers cannot be {workers}.")
        if self.workers and conf.WAKE:
            raise Misconfigured(
                "HINDSIGHT_WAKE hands the work to your own queue, so these workers would get none."
            )
        self.clusters: list[Cluster] = []
        self.stop_signals = 0
        self.next_tick = self.next_start = self.last_signal = 0.0

    @pulse.supervising()
    def run(self, *, drain: bool = False, beside: Group | None = None) -> bool:
        """Work until SIGTERM or SIGINT, until `beside` exits, or with `drain` until nothing is due.

        Running tasks finish first, unless a second signal comes. Returns whether a signal ended the run.
        """
        handlers = {
            number: signal.signal(number, self._on_signal) for number in (signal.SIGTERM, signal.SIGINT)
        }
        try:
            # Outside the loop's error handling: a database that is unusable from the start ends the run.
            self._tick()
            while not self.stop_signals and (beside is None or beside.is_alive()):
                if self._attend(drain):
                    break
                self._keep_cluster()
                time.sleep(POLL_SECONDS)
            self._wind_down(beside)
            return bool(self.stop_signals)
        finally:
            for group in filter(None, [*self.clusters, beside]):
                group.kill()
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def _on_signal(self, *args: Any) -> None:
        # One request can arrive twice: from the terminal, and passed on by `make` or another wrapper.
        if not self.stop_signals or time.monotonic() - self.last_signal > ECHO_SECONDS:
            self.stop_signals += 1
            self.last_signal = time.monotonic()

    def _tick(self) -> None:
        self.next_tick = time.monotonic() + min(5, conf.LEASE_SECONDS / 2)
        # A tick tells the admin that workers are alive, and queues wake-ups for them.
        if self.workers:
            tick()

    def _attend(self, drain: bool) -> bool:
        """Tick if it is time, and return whether a drain is complete."""
        try:
            # The last operation may have left work that only a tick finds.
            if drain and is_drained():
                self._tick()
                return is_drained()
            if time.monotonic() >= self.next_tick:
                self._tick()
        except Error as error:
            logger.warning("PostgreSQL failed; trying again: %s", " ".join(str(error).split()))
            connections.close_all()
            time.sleep(RESTART_SECONDS)
        except Exception:
            logger.exception("The tick failed; trying again.")
            time.sleep(RESTART_SECONDS)
        return False

    def _keep_cluster(self) -> None:
        self._bury_dead()
        serving = any(not cluster.retiring.is_set() for cluster in self.clusters)
        if self.workers and not serving and time.monotonic() >= self.next_start:
            self.next_start = time.monotonic() + RESTART_SECONDS
            self.clusters.append(Cluster(self.workers))

    def _bury_dead(self) -> None:
        for cluster in [cluster for cluster in self.clusters if not cluster.is_alive()]:
            if not cluster.retiring.is_set():
                logger.warning("Cluster %s died. Starting another.", cluster.leader.pid)
            cluster.kill()
            self.clusters.remove(cluster)

    def _wind_down(self, beside: Group | None) -> None:
        if beside:
            beside.leader.terminate()
        for cluster in self.clusters:
            cluster.retiring.set()
        if self.stop_signals:
            print("Stopping once running work is done. Press Ctrl-C again to stop now.", file=sys.stderr)
        while self.stop_signals < 2 and (self.clusters or (beside and beside.is_alive())):
            time.sleep(POLL_SECONDS)
            self._bury_dead()


def is_idle() -> bool:
    return not AsyncOperation.objects.processing().exists() and not due() and not following.has_changes()


def is_drained() -> bool:
    retries = AsyncOperation.objects.pending().filter(failures__gt=0)
    return not retries.filter(available_at__range=(Now(), Now() + SHORT_BACKOFF)).exists() and is_idle()


def prepare_connections() -> None:
    """Replace, in this process only, connection settings that suit a web server but not forked workers."""
    for connection in connections.all():
        connection.close()
        # A pool's threads do not survive a fork, and its sockets would be shared.
        if connection.settings_dict["OPTIONS"].get("pool"):
            connection.close_pool()  # type: ignore[attr-defined]
            del connection.settings_dict["OPTIONS"]["pool"]
    # Otherwise django-q2 reconnects for every poll of its queue.
    for options in (connections["default"].settings_dict, current().settings_dict):
        if options["CONN_MAX_AGE"] == 0:
            options["CONN_MAX_AGE"] = 60
        options["CONN_HEALTH_CHECKS"] = True
