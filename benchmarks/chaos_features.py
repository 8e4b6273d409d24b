"""Supersession, a followed model, retention, a person's chat and webhooks, at work during the chaos run."""

import gzip
import io
import json
import random
import threading
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import Group
from django.utils import timezone

from consolidation.api import Memory, export_bank
from hindsight.webhooks.definitions import create_webhook
from hindsight.webhooks.models import RETAINED
from memory.api import configure_bank, forget, retain
from memory.host import triggers
from memory.models import Event, FollowedRow, MemoryUnit, Supersession
from memory.sync import Follow, follow

KEYED, FOLLOWED, EXPIRING, PERSON = BANKS = ("keyed", "followed", "expiring", "person")
RETENTION_DAYS = 30
KEYS = 5


@follow(Group)
class GroupMemory(Follow):
    def bank(self, group: Group) -> str:
        return FOLLOWED

    def item(self, group: Group) -> str:
        return group.name


class Receiver(BaseHTTPRequestHandler):
    received: Counter[str] = Counter()

    def do_POST(self) -> None:
        self.received[json.loads(self.rfile.read(int(self.headers["Content-Length"])))["event_id"]] += 1
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments: Any) -> None:
        pass


def texts(bank: str) -> Counter[str]:
    return Counter(MemoryUnit.objects.facts().filter(bank=bank).values_list("text", flat=True))


def exported() -> str:
    export_bank(PERSON, stream := io.BytesIO())
    return gzip.decompress(stream.getvalue()).decode()


def differences(expected: Any, found: Any) -> int:
    wanted, there = Counter(expected), Counter(found)
    return (wanted - there).total() + (there - wanted).total()


class Features:
    def __init__(self, seed: int, persist: Callable[[Callable[[], Any]], Any]) -> None:
        self.rng, self.persist, self.now = random.Random(seed), persist, timezone.now()
        self.serial = 0
        self.values: dict[str, list[tuple[float, str]]] = defaultdict(list)  # By key: its age, and its text.
        self.recent: list[str] = []
        self.chat: list[dict[str, str]] = []
        self.forgotten: list[str] = []
        self.exported_after_forgetting = 0
        server = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for bank in BANKS:
            create_webhook(bank, url=f"http://127.0.0.1:{server.server_port}/", event_types=[RETAINED])
        configure_bank(EXPIRING, retention_days=RETENTION_DAYS)
        triggers.install()

    def write(self) -> None:
        self.serial += 1
        rng, number = self.rng, self.serial
        key, age = f"gauge {rng.randrange(KEYS)}", rng.uniform(0, 1000)  # So they arrive out of order.
        self.send(KEYED, reading := f"Reading {number} was taken.", age, key=key)
        self.values[key].append((age, reading))
        self.send(EXPIRING, f"Old receipt {number} was filed.", RETENTION_DAYS + 1)
        self.send(EXPIRING, receipt := f"New receipt {number} was filed.", 0)
        self.recent.append(receipt)

        rows = [Group(pk=3 * number + n, name=f"Team {3 * number + n} was formed.") for n in range(3)]
        edited, deleted = (Group.objects.filter(pk=rng.randrange(3 * number + 3)) for _ in range(2))
        self.persist(rows[0].save)
        self.persist(partial(Group.objects.bulk_create, rows[1:], ignore_conflicts=True))
        self.persist(partial(edited.update, name=f"A team got name {number}."))
        self.persist(deleted.delete)
        self.talk()

    def talk(self) -> None:
        """The whole chat is sent again after every turn, with the turns that were forgotten."""
        self.chat.append({"id": str(self.serial), "role": "user", "content": f"Parcel {self.serial} came."})
        self.persist(
            partial(Memory(PERSON).remember, self.chat, chat_id="chat", background=self.rng.random() < 0.5)
        )
        stored = self.persist(lambda: list(MemoryUnit.objects.visible(PERSON).facts().order_by("text")))
        if stored and self.rng.random() < 0.4:
            doomed = self.rng.choice(stored)
            self.persist(partial(forget, PERSON, memory_ids=[doomed.pk], background=self.rng.random() < 0.5))
            self.forgotten.append(doomed.text)
            archive = self.persist(exported)
            self.exported_after_forgetting += sum(
                text.removeprefix("User: ") in archive for text in self.forgotten
            )

    def send(self, bank: str, text: str, days_old: float, **more: Any) -> None:
        said = self.now - timedelta(days=days_old)
        once = uuid.UUID(int=self.rng.getrandbits(128))
        self.persist(partial(retain, bank, text, timestamp=said, background=True, operation_id=once, **more))

    def unsettled(self) -> list[Any]:
        """Work for which no operation has been queued yet."""
        return [FollowedRow.objects.due(), MemoryUnit.objects.facts().filter(text__startswith="Old receipt")]

    def done(self) -> dict[str, int]:
        return {
            "links between facts": Supersession.objects.count(),
            "followed rows": Group.objects.count(),
            "facts expired": self.serial,
            "turns remembered": len(self.chat),
            "turns forgotten": len(self.forgotten),
            "webhook events": len(Receiver.received),
            "webhook events delivered twice": sum(times > 1 for times in Receiver.received.values()),
        }

    def damage(self) -> dict[str, int]:
        chains = [[text for _, text in sorted(values, reverse=True)] for values in self.values.values()]
        links = Supersession.objects.in_force().values_list("old__text", "new__text")
        events = Event.objects.filter(bank_id__in=BANKS, action="retain").values_list("pk", flat=True)
        return {
            "links missing or wrong": differences(
                [pair for chain in chains for pair in pairwise(chain)], links
            ),
            "followed rows out of step": differences(
                Group.objects.values_list("name", flat=True), texts(FOLLOWED)
            ),
            "facts kept or expired wrongly": differences(self.recent, texts(EXPIRING)),
            "turns lost, doubled or back": differences(
                {f"User: {turn['content']}" for turn in self.chat} - {*self.forgotten}, texts(PERSON)
            ),
            "forgotten turns in an export": self.exported_after_forgetting,
            "webhook events lost or made up": differences(map(str, events), list(Receiver.received)),
        }
