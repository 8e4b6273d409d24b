"""What chat and embeddings share: the HTTP client, a deadline, one retry budget, and errors that quote nothing."""

import contextvars
import functools
import json
import logging
import math
import os
import random
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from django.db import connections

from memory.conf import conf
from memory.errors import Misconfigured, ProviderError, ProviderUnavailable
from memory.providers.llm.contract import Unanswered

T = TypeVar("T")
logger = logging.getLogger("memory.llm")

MAX_REQUESTS = 4
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30  # A longer wait belongs in the queue, where it holds no worker.
LONGEST_RETRY_AFTER = 24 * 3600
MAX_RESPONSE_BYTES = 64 * 2**20
OPENAI_URL = "https://api.openai.com/v1"
HEADER = re.compile(r"[\w-]+: [!-~]+( +[!-~]+)*", re.ASCII)
HINTS = {
    401: "Check HINDSIGHT_LLM_API_KEY.",
    402: "Check the account's credit.",
    403: "Check that HINDSIGHT_LLM_API_KEY may use this model.",
    404: "Check the model's name and HINDSIGHT_LLM_BASE_URL, which usually ends in /v1.",
}


class Rejected(ProviderError):
    """An HTTP refusal. `detail` may echo the prompt, so it stays out of the message, which gets stored."""

    def __init__(self, status: int, detail: str) -> None:
        hint = HINTS.get(status, "Its reason is in the log.")
        super().__init__(f"The model service refused the request (HTTP {status}). {hint}")
        self.status = status
        self.detail = detail

    def log(self) -> None:
        # A refusal of the key often quotes a part of it, which `redact` cannot recognise.
        if self.status not in (401, 403):
            logger.warning("The model service answered HTTP %s: %.500r", self.status, self.detail)


class ServerError(ProviderUnavailable):
    """HTTP 500, which some servers also answer to input that they cannot take."""


class Budget:
    """The requests and the time that one call may use, whatever its reasons for asking again."""

    def __init__(self) -> None:
        if not isinstance(conf.LLM_TIMEOUT, int | float) or conf.LLM_TIMEOUT <= 0:
            raise Misconfigured("HINDSIGHT_LLM_TIMEOUT must be a positive number of seconds.")
        self.deadline = time.monotonic() + conf.LLM_TIMEOUT
        self.requests = 0

    @property
    def seconds(self) -> float:
        return max(self.deadline - time.monotonic(), 0)

    @property
    def spent(self) -> bool:
        return self.requests >= MAX_REQUESTS or not self.seconds

    def run(self, send: Callable[[], T]) -> T:
        """Count one request. Socket timeouts restart with every byte, so the deadline is kept from outside."""
        self.requests += 1
        future = in_thread(send)
        try:
            future.exception(self.seconds)
        except TimeoutError:
            raise out_of_time() from None
        return future.result()

    def pause(self, error: ProviderUnavailable) -> None:
        """Wait before the next request, or raise `error` if there is to be none."""
        wait = max(error.retry_after, FIRST_PAUSE * 2 ** (self.requests - 1) * random.uniform(0.75, 1.25))
        if self.spent or wait >= min(self.seconds, LONGEST_PAUSE):
            raise error
        time.sleep(wait)


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Run `work` on a thread of its own, which has its own database connection and never delays exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            try:
                result = work()
            finally:
                connections.close_all()
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(result)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return future


def out_of_time() -> Unanswered:
    return Unanswered(f"The model service gave no answer in {conf.LLM_TIMEOUT:g} s (HINDSIGHT_LLM_TIMEOUT).")


def redact(text: str) -> str:
    headers = conf.LLM_HEADERS.values() if isinstance(conf.LLM_HEADERS, dict) else ()
    for secret in (conf.LLM_API_KEY.strip(), urlsplit(conf.LLM_BASE_URL).password, *map(str, headers)):
        if secret:
            # A short placeholder key must not be cut out of the middle of ordinary words.
            edge = r"\b" if len(secret) < 8 else ""
            text = re.sub(edge + re.escape(secret) + edge, "[redacted]", text)
    return text


def endpoint(route: str, deployment: str = "") -> httpx.URL:
    """Azure picks the model by the deployment in the path, and `deployment` takes that one's place."""
    try:
        url, parts = httpx.URL(conf.LLM_BASE_URL or OPENAI_URL), urlsplit(conf.LLM_BASE_URL)
        usable = url.scheme in ("http", "https") and url.host and parts.port != 0
    except (ValueError, httpx.InvalidURL):
        usable = False
    if not usable:
        raise Misconfigured("HINDSIGHT_LLM_BASE_URL must be a URL such as http://localhost:11434/v1.")
    if not (conf.LLM_BASE_URL or conf.LLM_API_KEY):
        raise Misconfigured("Set HINDSIGHT_LLM_BASE_URL, or HINDSIGHT_LLM_API_KEY to use OpenAI.")
    path = url.raw_path.decode().partition("?")[0].rstrip("/")
    if deployment and "/deployments/" in path:
        path = f"{path.rpartition('/')[0]}/{deployment}"
    return url.copy_with(path=f"{path}/{route}")


def headers_for(url: httpx.URL) -> httpx.Headers:
    key, extra = conf.LLM_API_KEY.strip(), conf.LLM_HEADERS
    if not re.fullmatch(r"[!-~]*", key):
        raise Misconfigured("HINDSIGHT_LLM_API_KEY holds a space or a character that no key has.")
    if not (isinstance(extra, dict) and all(HEADER.fullmatch(f"{n}: {value}") for n, value in extra.items())):
        raise Misconfigured('HINDSIGHT_LLM_HEADERS must be a JSON object, such as {"X-Team": "support"}.')
    headers = httpx.Headers({"authorization": f"Bearer {key or 'none'}"})
    if key and "api-version" in url.params:
        headers["api-key"] = key  # Azure's header.
    headers.update({name: str(value) for name, value in extra.items()})
    return headers


@functools.lru_cache(maxsize=1)
def _client(pid: int) -> httpx.Client:
    """`pid` keeps a forked worker off its parent's sockets."""
    return httpx.Client(follow_redirects=True)


def post(url: httpx.URL, body: dict[str, Any], seconds: float) -> dict[str, Any]:
    """Send one request and return the JSON that it got."""
    deadline = time.monotonic() + seconds
    timeout = httpx.Timeout(seconds, connect=min(seconds / 2, 10))
    client, host, received = _client(os.getpid()), url.netloc.decode(), bytearray()
    try:
        with client.stream("POST", url, json=body, headers=headers_for(url), timeout=timeout) as response:
            for piece in response.iter_bytes():
                received += piece
                # Hanging up tells the service to stop, and ends a thread whose caller has given up.
                if time.monotonic() > deadline or len(received) > MAX_RESPONSE_BYTES:
                    raise out_of_time()
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.PoolTimeout) as error:
        cause = type(error).__name__
        raise ProviderUnavailable(f"Cannot connect to the model service at {host} ({cause}).") from None
    except httpx.TimeoutException:
        raise out_of_time() from None
    except httpx.HTTPError as error:
        cause = type(error).__name__
        raise Unanswered(f"The connection to the model service at {host} broke ({cause}).") from None
    if not response.is_success:
        raise _status_error(response.status_code, received.decode(errors="replace"), response.headers)
    try:
        answer = json.loads(received)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise ProviderUnavailable(f"{host} did not answer in JSON. Check HINDSIGHT_LLM_BASE_URL.")
    if failure := answer.get("error"):  # Gateways report an upstream failure under status 200.
        code = failure.get("code") if isinstance(failure, dict) else None
        raise _status_error(code if isinstance(code, int) else 502, json.dumps(failure), {})
    return answer


def _status_error(status: int, detail: str, headers: Any) -> ProviderError:
    # Gemini refuses a key with 400, and OpenAI reports an empty account with 429.
    if status == 400 and re.search(r"API_KEY_INVALID|valid API key", detail):
        status = 401
    if status == 429 and "insufficient_quota" in detail:
        status = 402
    if status == 429 and "Request too large" in detail:  # For a minute's tokens. Groq says so with 413.
        status = 413
    if status in (408, 409, 429) or status >= 500:
        state = "is rate limiting" if status == 429 else "is unavailable"
        Rejected(status, redact(detail)).log()
        kind = ServerError if status == 500 else ProviderUnavailable
        return kind(f"The model service {state} (HTTP {status}).", _retry_after(headers))
    return Rejected(status, redact(detail))


def _retry_after(headers: Any) -> float:
    value = headers.get("retry-after", "0")
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return 0
    return 0 if math.isnan(seconds) else min(max(seconds, 0), LONGEST_RETRY_AFTER)
