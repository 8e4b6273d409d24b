"""The production web server, on a socket that is already listening.

waitress reads a whole request before it takes a thread for it, so a client that stalls holds none.
"""

import logging
import math
import multiprocessing
import signal
import socket
import time
from collections.abc import Iterable
from typing import Any

import waitress
from django.core.wsgi import get_wsgi_application
from waitress import wasyncore

from hindsight.standalone.heap import Heap
from memory.banks.patience import MAX_HELD_UP
from memory.errors import InvalidInput

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
FINISHING_SECONDS = 30  # For the requests that are being answered when it is told to stop.
HTTP_OPTIONS = {
    # Threads share one copy of the embedding model, and a slow LLM call blocks only its own.
    "threads": MAX_HELD_UP + 8,
    "connection_limit": 900,  # Under the usual limit of 1,024 open files.
    "channel_timeout": 30,  # Seconds of silence from a client that is not waiting for an answer.
    "cleanup_interval": 5,
    "max_request_header_size": 65_536,
    # The API's own limits are lower. Up to this size, a client that sends all before it reads gets their message.
    "max_request_body_size": 100_000_000,
    "inbuf_overflow": 65_536,  # The rest of a body waits in a temporary file.
    # A proxy on this machine may say that the client used HTTPS. For others, Django's settings decide.
    "trusted_proxy": "127.0.0.1",
    "trusted_proxy_headers": {"x-forwarded-proto"},
    "clear_untrusted_proxy_headers": False,
}


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (")[0].rstrip(".")
        raise InvalidInput(f"Cannot listen on {host} port {port}: {cause}. See --host and --port.") from error


class Stop:
    """Notes SIGTERM."""

    def __init__(self) -> None:
        self.at = math.inf
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "at", time.monotonic()))

    def __bool__(self) -> bool:
        return self.at < math.inf


def serve(listener: socket.socket, processes: int) -> None:
    """Keep so many processes answering, until SIGTERM."""
    stop, application = Stop(), get_wsgi_application()
    running: list[Any] = []
    while not stop:
        for process in [process for process in running if not process.is_alive()]:
            logger.warning(
                "Web process %s ended with code %s. Starting another.", process.pid, process.exitcode
            )
            running.remove(process)
        while len(running) < processes:
            running.append(
                multiprocessing.get_context("fork").Process(target=answer, args=(application, listener, stop))
            )
            running[-1].start()
        time.sleep(POLL_SECONDS)
    for process in running:
        process.terminate()
    for process in running:
        process.join(stop.at + FINISHING_SECONDS + 2 * POLL_SECONDS - time.monotonic())
        process.kill()  # It hangs, if it has not ended by now.


def answer(application: Any, listener: socket.socket, stop: Stop) -> None:
    def respond(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        """Neither Django nor waitress drops the body of an answer to HEAD."""
        response = application(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return response
        response.close()
        return []

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request has to wait.
    heap = Heap()
    watched: dict[int, Any] = {}
    server = waitress.create_server(respond, watched, sockets=[listener], **HTTP_OPTIONS)

    def finishing() -> bool:
        busy = any(client.requests or client.total_outbufs_len for client in server.active_channels.values())
        return busy and time.monotonic() < stop.at + FINISHING_SECONDS

    while not stop or finishing():
        server.accepting = not stop
        heap.trim()
        wasyncore.loop(timeout=POLL_SECONDS, use_poll=True, map=watched, count=1)
