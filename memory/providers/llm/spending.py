"""The daily token caps. A request's worst case is committed to the ledger before the request is sent."""

from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta
from typing import TypeVar

from django.utils import timezone

from memory.conf import conf
from memory.database import atomic, connection, execute
from memory.errors import Misconfigured, SpendingCapReached
from memory.models import Bank, LLMCall
from memory.providers.llm.transport import in_thread

T = TypeVar("T")

LOCK = 0x68696E64_6C6C6D  # One advisory lock for all banks, since the overall cap spans them.
LOOK_AGAIN = timedelta(minutes=5)  # A raised cap takes effect this soon.
LOOK_AGAIN_IF_BUSY = timedelta(seconds=15)
KEEP = timedelta(days=90)


def committed(work: Callable[[], T]) -> T:
    """Run `work` outside the caller's transaction, which would hide it, hold its lock and may undo it."""
    return work() if connection.get_autocommit() else in_thread(work).result()


def cap_of(bank_id: str) -> int | None:
    """Read on the caller's connection, the only one that sees a bank it has not committed yet."""
    return Bank.objects.filter(pk=bank_id).values_list("daily_token_cap", flat=True).first()


def reserve(call: LLMCall, prompt: int, least: int, most: int, bank_cap: int | None = None) -> int:
    """Save `call` with room for the prompt and `least` to `most` tokens of output; return that output."""
    if not isinstance(conf.DAILY_TOKEN_CAP or 0, int) or (conf.DAILY_TOKEN_CAP or 0) < 0:
        raise Misconfigured("HINDSIGHT_DAILY_TOKEN_CAP must be a number of tokens, or 0 for no cap.")
    bank_cap = cap_of(call.bank_id) if bank_cap is None else bank_cap
    caps = [
        (f"bank {call.bank_id!r}", bank_cap, {"bank_id": call.bank_id}),
        ("all banks (HINDSIGHT_DAILY_TOKEN_CAP)", conf.DAILY_TOKEN_CAP or None, {}),
    ]

    @atomic()
    def write() -> int:
        granted = most
        for name, cap, scope in caps:
            if cap is None:
                continue
            # A host's stricter default would fix the snapshot before the lock is won.
            execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            execute("SELECT pg_advisory_xact_lock(%s)", [LOCK])
            today = LLMCall.objects.today().filter(**scope)
            used = today.tokens()
            if used + prompt + least > cap:
                raise reached(name, cap, used, today.in_flight().tokens(), prompt + least)
            granted = min(granted, cap - used - prompt)
        if not LLMCall.objects.today().exists():
            LLMCall.objects.filter(day__lt=call.day - KEEP).delete()
        call.tokens = prompt + granted
        call.save()
        return granted

    return committed(write)


def settle(call: LLMCall) -> None:
    fields = ("tokens", "input_tokens", "output_tokens", "latency_ms", "outcome")
    committed(lambda: LLMCall.objects.filter(pk=call.pk).update(**{f: getattr(call, f) for f in fields}))


def reached(name: str, cap: int, used: int, held: int, needed: int) -> SpendingCapReached:
    message = (
        f"The daily token cap of {name} is reached: {used:,} of {cap:,} used, "
        f"and the next call needs room for {needed:,}."
    )
    if used - held + needed <= cap:
        return SpendingCapReached(
            f"{message} Calls in progress hold {held:,}.", timezone.now() + LOOK_AGAIN_IF_BUSY
        )
    advice = "Raise the cap." if needed > cap else "It resets at 00:00 UTC."
    return SpendingCapReached(f"{message} {advice}", next_look())


def next_look() -> datetime:
    now = timezone.now()
    midnight = datetime.combine(now.astimezone(UTC).date() + timedelta(days=1), time(), UTC)
    return now + min(LOOK_AGAIN, midnight - now.astimezone(UTC))
