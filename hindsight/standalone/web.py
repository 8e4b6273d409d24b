"""The production web server, on a socket that is already listening.

gunicorn keeps the processes running, and waitress speaks HTTP in each. It reads a whole request before it takes
a thread for it, so a client that stalls holds none. gunicorn's own workers would give that client a thread.
"""

import logging
import socket
from collections.abc import Iterable
from typing import Any

import waitress
from django.core.wsgi import get_wsgi_application
from gunicorn.app.base import BaseApplication
from gunicorn.workers.base import Worker
from waitress import wasyncore

from hindsight.standalone.heap import Heap
from memory.banks.patience import MAX_HELD_UP
from memory.errors import InvalidInput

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


class WaitressWorker(Worker):
    def run(self) -> None:
        logging.getLogger("waitress.queue").setLevel(
            logging.ERROR
        )  # It warns whenever a request has to wait.
        heap = Heap()
        watched: dict[int, Any] = {}
        sockets = [listener.sock for listener in self.sockets]
        server = waitress.create_server(self.respond, watched, sockets=sockets, **HTTP_OPTIONS)

        def answering() -> bool:
            return any(
                client.requests or client.total_outbufs_len for client in server.active_channels.values()
            )

        while self.alive or answering():
            server.accepting = self.alive
            self.notify()
            heap.trim()
            wasyncore.loop(timeout=0.5, use_poll=True, map=watched, count=1)

    def respond(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        """Neither Django nor waitress drops the body of an answer to HEAD."""
        response = self.wsgi(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return response
        response.close()
        return []


class WebServer(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener.detach()}",
            "worker_class": f"{__name__}.WaitressWorker",
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Any:
        return get_wsgi_application()
