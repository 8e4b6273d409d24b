"""What one bank's clients wait for, alone and beside a bank that floods `hindsight_serve` in one way."""

import random
import statistics
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks import harness
from benchmarks.http_load import EVENTS, GOODS, Load, server
from hindsight.webhooks.definitions import create_webhook
from memory.api import retain
from memory.models import AsyncOperation

SAMPLES = 9
SLOW_RECEIVER_SECONDS = 10
dice = random.Random(0)
delivered = threading.Semaphore(0)


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        time.sleep(SLOW_RECEIVER_SECONDS) if self.path == "/slow" else delivered.release()
        self.send_response_only(200)
        self.end_headers()


def notes(count: int) -> list[str]:
    return [
        f"Order {dice.randrange(10**6)} of {dice.choice(GOODS)} {dice.choice(EVENTS)}." for _ in range(count)
    ]


def sampled(step: Callable[[], object]) -> list[float]:
    return [time.sleep(dice.uniform(0.1, 0.4)) or harness.timed(step) for _ in range(SAMPLES)]


def queued_retain() -> None:
    sent = retain("quiet", notes(dice.randint(1, 3)), background=True)
    harness.wait_until(AsyncOperation.objects.filter(pk=sent.operation_id, status="completed").exists, 120)


def delivery() -> None:
    retain("hooked", notes(1), background=True)
    delivered.acquire(timeout=120)


def row(name: str, alone: list[float], beside: list[float]) -> dict[str, object]:
    medians = {"median s alone": statistics.median(alone), "median s beside": statistics.median(beside)}
    return {"measured": name, **medians, "longest s beside": max(beside)}


def beside_long_recalls(load: Load) -> dict[str, object]:
    def recall(bank: str = "quiet", query: str = "What happened to the honey?") -> None:
        with load.connect() as connection:
            load.post(connection, bank, "recall", query)

    def flood() -> None:
        while not stop.is_set():
            recall("loud", " ".join(notes(300))[:10_000])

    alone, stop = sampled(recall), threading.Event()
    with ThreadPoolExecutor(12) as pool:
        for _ in range(12):
            pool.submit(flood)
        beside = sampled(recall)
        stop.set()
    assert not load.errors, load.errors[0]
    return row("A recall, beside 12 clients with 10,000-character queries", alone, beside)


def beside_slow_webhooks(url: str) -> dict[str, object]:
    for bank, path in [("hooked", "quick"), *[("slow", "slow")] * 20]:
        create_webhook(bank, url=f"{url}/{path}", event_types=["retain.completed"])
    alone = sampled(delivery)
    retain("slow", notes(1))
    return row("A retain and its webhook, beside 20 slow webhooks", alone, sampled(delivery))


def beside_an_import() -> dict[str, object]:
    alone = sampled(queued_retain)
    retain("loud", notes(5000), background=True)
    beside = []
    while AsyncOperation.objects.in_flight().filter(bank="loud").exists() and len(beside) < 5 * SAMPLES:
        beside += sampled(queued_retain)
    return row("A queued retain, beside an import of 5,000 items", alone, beside)


def main() -> None:
    receiver = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
    threading.Thread(target=receiver.serve_forever, daemon=True).start()
    with harness.scratch_database(WEBHOOK_ALLOWED_HOSTS="127.0.0.1"), server() as port:
        for bank in ("quiet", "loud", "hooked", "slow"):
            retain(bank, notes(50))
        harness.wait_until(lambda: not AsyncOperation.objects.in_flight().exists(), 300)
        url = f"http://127.0.0.1:{receiver.server_port}"
        rows = [beside_long_recalls(Load(port)), beside_slow_webhooks(url), beside_an_import()]
        harness.report("A bank beside a busy one", rows)


if __name__ == "__main__":
    main()
