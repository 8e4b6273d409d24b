"""One signed request to a receiver. Most processes send none, so httpx is imported when it is used."""

import hmac
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from hindsight.webhooks.models import Webhook
from hindsight.webhooks.targets import addresses_for

PORTS = {"http": 80, "https": 443}


class Unreachable(Exception):
    """Its message holds no part of the request."""


def signatures(secret: str, body: bytes) -> dict[str, str]:
    def sign(message: bytes) -> str:
        return hmac.new(secret.encode(), message, "sha256").hexdigest()

    now = str(int(time.time()))
    return {
        "X-Hindsight-Signature": f"sha256={sign(body)}",
        "X-Hub-Signature-256": f"sha256={sign(body)}",
        "X-Hindsight-Signature-V2": f"t={now},v1={sign(now.encode() + b'.' + body)}",
    }


@contextmanager
def time_limit(seconds: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """A `trace` for one request. httpx times each read, so a reply that trickles in would never time out."""
    import httpx

    expired = threading.Event()

    def hang_up(connection: socket.socket) -> None:
        expired.set()
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def trace(step: str, info: dict[str, Any]) -> None:
        if step == "connection.connect_tcp.complete":  # A duplicate, since TLS takes the original over.
            connection = stack.enter_context(info["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(seconds, hang_up, [connection])
            timer.daemon = True
            timer.start()
            stack.callback(timer.cancel)

    with ExitStack() as stack:
        try:
            yield trace
        except httpx.TransportError:
            if expired.is_set():
                raise httpx.ReadTimeout("") from None
            raise


def send(webhook: Webhook, body: bytes, our_headers: dict[str, str]) -> int:
    """Returns the reply's status. A bare transport follows no redirect, uses no proxy and logs no URL."""
    import httpx

    try:
        url = httpx.URL(webhook.url)
        url = url.copy_merge_params(webhook.params) if webhook.params else url
        host = url.raw_host.decode()
        headers = httpx.Headers(webhook.headers)
        headers.update({"Host": url.netloc.decode(), "Content-Type": "application/json", **our_headers})
        headers.update(signatures(webhook.secret, body) if webhook.secret else {})
        options = {"sni_hostname": host, "timeout": httpx.Timeout(webhook.timeout_seconds).as_dict()}
        *others, last = addresses_for(host, url.port or PORTS[url.scheme])
        with httpx.HTTPTransport() as transport:

            def status_from(address: str) -> int:
                request = httpx.Request(
                    webhook.method, url.copy_with(host=address), headers=headers, content=body
                )
                with time_limit(webhook.timeout_seconds) as trace:
                    request.extensions = options | {"trace": trace}
                    with closing(transport.handle_request(request)) as reply:
                        return reply.status_code

            for address in others:
                with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                    return status_from(address)
            return status_from(last)
    except httpx.TimeoutException:
        raise Unreachable(f"The receiver did not answer within {webhook.timeout_seconds} s.") from None
    except (httpx.ConnectError, OSError) as error:
        raise Unreachable(f"The receiver could not be reached: {error}") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise Unreachable(f"The request failed ({type(error).__name__}).") from None
