"""The django-q2 task: claim what is due, run it, and turn each kind of error into its next state."""

import faulthandler
import logging
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.db import InterfaceError, OperationalError, connections
from django_q.exceptions import TimeoutException

from memory.database import connection
from memory.errors import BankBusy, Conflict, HindsightError, ProviderUnavailable, SpendingCapReached
from memory.models import AsyncOperation
from memory.operations import apart, queue, waiting
from memory.operations.kinds import KINDS
from memory.operations.leases import SHORTEST_PATIENCE_SECONDS, Lease, LeaseLost, claim, due
from memory.operations.recovery import DIED_APART, LATE, is_suspect, recover_abandoned, retry_once

logger = logging.getLogger(__name__)

# A task hands its worker back after this long, so that a host's own tasks and a shutdown get their turn.
SHIFT_SECONDS = 1
# With this many tasks waiting, another wake-up would only hold up the host's own.
CROWDED_QUEUE = 50
POLL_SECONDS = 0.1
# Well inside the default lease, so that the job is failed before it can hang another worker.
HANG_SECONDS = 20
STDERR = 2
# How soon Python passes from a thread that computes to one that waits for it. Its own default is 5 ms.
LIVE_SWITCH_SECONDS = 0.0002


def work() -> None:
    shift_ends = time.monotonic() + SHIFT_SECONDS
    lease = claim(waiting.claimable())
    if lease is None and anything_due():
        time.sleep(POLL_SECONDS)  # It is locked by a transaction that may be long.
    elif lease and anything_due() and not queue.waiting_tasks():
        queue.wake()  # For an idle worker.
    while lease:
        if is_suspect(lease.operation) and not in_thread(lease) and hasattr(os, "fork"):
            run_apart(lease)
        else:
            with watchdog(), meanwhile(run_live_work):
                dispatch(lease)
        lease = claim(waiting.claimable()) if time.monotonic() < shift_ends else None
    wake_if_due()


def run_apart(lease: Lease) -> None:
    """If the child dies, this worker lives to see it. A deploy, or a kill of the worker, ends us both."""
    # By then its lease has lapsed, so an overrun is reported as one.
    seconds = KINDS[lease.operation.operation_type].deadline + HANG_SECONDS
    child = apart.fork(partial(watchdog()(run), lease), math.ceil(seconds))
    with meanwhile(run_live_work):
        _, status = os.waitpid(child, 0)
    if status:
        logger.warning(
            "%s ended its process (exit code %s).", lease.operation, os.waitstatus_to_exitcode(status)
        )
        with suppress(LeaseLost, BankBusy), lease.kept_alive():
            lease.write(lambda operation: retry_once(operation, DIED_APART))


def run_due(seconds: float | None = None) -> int:
    """Run operations until none is due, and return how many it started. Safe in any number of processes.

    After `seconds` it starts no other, and sends a wake-up for what is left.
    """
    stop_at = time.monotonic() + (math.inf if seconds is None else seconds)
    count = 0
    threads: list[threading.Thread] = []
    while True:
        threads = [thread for thread in threads if thread.is_alive()]
        recover_abandoned()
        if lease := claim(waiting.claimable(), patience=SHORTEST_PATIENCE_SECONDS):
            threads += dispatch(lease)
            count += 1
        elif threads:  # The caller may be about to exit. Other work is still taken up meanwhile.
            threads[0].join(POLL_SECONDS)
        else:
            return count
        if time.monotonic() > stop_at:
            wake_if_due()
            return count


@contextmanager
def meanwhile(step: Callable[[], object]) -> Iterator[None]:
    """Repeat `step` in another thread while the block runs. A quick block ends before the first."""
    done = threading.Event()

    def repeat() -> None:
        try:
            while not done.wait(POLL_SECONDS):
                step()
        except Exception:
            logger.exception("The work beside a long job failed.")
        finally:
            connections.close_all()

    thread = threading.Thread(target=repeat, name="hindsight-meanwhile", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def run_live_work() -> None:
    """What someone may be waiting for does not queue behind the long jobs that fill the workers."""
    kinds = [name for name in waiting.claimable() if name == "retain" or KINDS[name].in_thread]
    if not due(kinds, live=True):
        return
    usual = sys.getswitchinterval()
    sys.setswitchinterval(LIVE_SWITCH_SECONDS)  # Each query ends in such a wait, and a retain makes dozens.
    try:
        if lease := claim(kinds, live=True):
            dispatch(lease)
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def watchdog() -> Iterator[None]:
    """End the process, with a traceback, if a job computes for long and lets no other thread run.

    It counts CPU time, so a machine that is paused or overloaded does not set it off.
    """

    if not hasattr(signal, "setitimer"):  # Windows has no such clock.
        yield
        return

    def postpone() -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)

    faulthandler.register(signal.SIGVTALRM, file=STDERR, chain=True)  # The signal's default action ends us.
    try:
        with meanwhile(postpone):
            postpone()
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def anything_due() -> bool:
    return bool(due(kinds=waiting.claimable()))


def wake_if_due() -> None:
    if anything_due() and queue.waiting_tasks() < CROWDED_QUEUE:
        queue.wake()


def in_thread(lease: Lease) -> bool:
    return KINDS[lease.operation.operation_type].in_thread


def dispatch(lease: Lease) -> list[threading.Thread]:
    """Run it, or start the thread that does. No other thread could see a caller's open transaction."""
    if in_thread(lease) and not connection.in_atomic_block:
        return [waiting.start(lease, run)]
    run(lease)
    return []


def run(lease: Lease) -> None:
    with suppress(LeaseLost), lease.kept_alive():
        try:
            KINDS[lease.operation.operation_type].run(lease)
        except LeaseLost:
            logger.info("%s is no longer ours; its last write was refused.", lease.operation)
        except BankBusy:
            lease.give_back()
        except (Exception, TimeoutException) as error:
            if not isinstance(error, HindsightError):
                logger.exception("%s failed.", lease.operation)
            if isinstance(error, OperationalError | InterfaceError) and not connection.in_atomic_block:
                connection.close()
            cause = lease.error = error
            try:
                lease.write(lambda operation: settle(operation, cause))
            except BankBusy:
                lease.give_back()
            if isinstance(error, TimeoutException):
                raise


def settle(operation: AsyncOperation, error: BaseException) -> None:
    """Park, back off or fail, as the error deserves."""
    if isinstance(error, SpendingCapReached):
        queue.requeue(operation, reason=str(error), until=error.resumes_at)
    elif isinstance(error, ProviderUnavailable):
        delay = max(error.retry_after, queue.backoff(operation, first=10))
        queue.retry_or_fail(
            operation, str(error), delay=delay, limit=KINDS[operation.operation_type].outage_attempts
        )
    elif isinstance(error, HindsightError) and not isinstance(error, Conflict):
        queue.fail(operation, str(error))
    elif isinstance(error, TimeoutException):
        retry_once(operation, LATE)
    else:
        # Only the first line: PostgreSQL's DETAIL quotes the row, and so stored text.
        first_line = str(error).partition("\n")[0]
        queue.retry_or_fail(operation, f"{type(error).__name__}: {first_line}")
