"""What a tag and a mental model for each user cost: an idle tick, and consolidating a fact."""

import argparse
import statistics

from benchmarks import harness
from consolidation.models import MentalModel
from consolidation.models.mental_models import QUESTION
from memory.api import configure_bank, retain
from memory.models import BankCounter, MemoryUnit
from memory.operations.tick import tick
from memory.testing import drain


def facts(
    users: range, each: int = 1, *, shared: bool = False, repeated: bool = False
) -> list[dict[str, object]]:
    return [
        {
            "content": f"Customer {user} ordered {7 if repeated else number} crates of olive oil.",
            "tags": ["shop", "everyone" if shared else f"user:{user}"],
        }
        for user in users
        for number in range(each)
    ]


def idle_tick(models: int, new_users: int) -> None:
    configure_bank("tick", enable_observations=False)
    retain("tick", facts(range(models)))
    seen = BankCounter.objects.get(bank="tick").revision
    shape = {
        "bank_id": "tick",
        "source_query": "Who?",
        "refresh_after_consolidation": True,
        "seen_revision": seen,
    }
    MentalModel.objects.bulk_create(
        MentalModel(name=f"User {user}", tags=["shop", f"user:{user}"], **shape) for user in range(models)
    )
    MentalModel.objects.update(answered=QUESTION)
    harness.analyze()
    usual = statistics.median(harness.timed(tick) for _ in range(5))
    retain("tick", facts(range(models, models + new_users)))
    first, *later = (harness.timed(tick) for _ in range(4))
    after = statistics.median(later)
    row = {"usual s": usual, "first after s": first, "later s": after, "ratio": max(first, after) / usual}
    harness.report(f"An idle tick with {models:,} models, after a retain for {new_users:,} new users", [row])
    MentalModel.objects.all().delete()


def consolidation(users: int) -> None:
    rows = []
    for each, repeated in ((1, False), (2, True)):
        cost = {}
        for shared in (True, False):
            bank = f"bank-{each}-{shared}"
            retain(bank, facts(range(users), each, shared=shared, repeated=repeated))
            harness.analyze()
            cost[shared] = harness.timed(lambda: drain(with_tick=False)) / (users * each) * 1000
            assert not MemoryUnit.objects.backlog().filter(bank=bank).exists()
        rows.append(
            {
                "each user says": "one thing twice" if repeated else "one thing",
                "one scope ms": cost[True],
                "a scope each ms": cost[False],
                "ratio": cost[False] / cost[True],
            }
        )
    harness.report(f"Consolidating a fact, {users:,} users", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=3000)
    parser.add_argument("--users", type=int, default=1000)
    args = parser.parse_args()
    with harness.scratch_database(EMBEDDING_MODEL=harness.HASH_EMBEDDER):
        idle_tick(args.models, args.users)
        consolidation(args.users)


if __name__ == "__main__":
    main()
