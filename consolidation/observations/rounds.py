"""One round of consolidation: batch the oldest facts, plan each batch, and commit it."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial

from django.db.models import QuerySet
from django.db.models.functions import Now

from consolidation.changes.comparing import Comparer, get_comparers
from consolidation.changes.findings import Findings, Paraphrases
from consolidation.changes.overdue import overdue
from consolidation.observations import chain
from consolidation.observations.apply import Changed, apply
from consolidation.observations.changes import changes_for
from consolidation.observations.gather import Gathered, Sightings, gather
from consolidation.observations.paraphrases import with_paraphrases
from consolidation.observations.payload import payload_of, payload_with_refresh_tags
from consolidation.observations.planning import get_planner
from consolidation.observations.superseding import follow_links
from memory import signals
from memory.banks.configuration import get_bank
from memory.conf import conf
from memory.errors import BadReply
from memory.events.recording import listed, record
from memory.index.indexing import Vectors
from memory.index.reindex import reindex_slice
from memory.inputs.scope import observation_scopes
from memory.inputs.values import clean_text
from memory.models import AsyncOperation, MemoryUnit
from memory.operations import queue
from memory.operations.leases import Lease
from memory.planning import Plan

ROUND_SECONDS = 60
MAX_REPLANS = 2


@dataclass(frozen=True)
class Job:
    """Facts with the same tags and the same scopes."""

    facts: list[MemoryUnit]
    scopes: tuple[tuple[str, ...], ...]
    replans: int = 0


def run_round(lease: Lease) -> None:
    Round(lease).run()


def in_order(facts: QuerySet[MemoryUnit]) -> QuerySet[MemoryUnit]:
    return facts.prefetch_related("passage").order_by("created_at")


class Round:
    def __init__(self, lease: Lease) -> None:
        self.lease = lease
        self.bank = get_bank(lease.operation.bank_id)
        self.planner = get_planner(self.bank)
        facts = list(in_order(chain.backlog_of(lease.operation))[: conf.CONSOLIDATION_ROUND_SIZE])
        # A fact written through the ORM has no vector yet, and nothing related to it would be found.
        if raw := [fact.pk for fact in facts if not fact.indexed]:
            reindex_slice(lease, MemoryUnit.objects.filter(pk__in=raw, indexed=False))
        self.total = lease.operation.progress_done + len(facts)
        self.jobs = self.batches(facts)
        overdue_here = overdue().filter(bank=self.bank) if conf.uses_local_model else overdue().none()
        self.comparers, self.local_error = (
            get_comparers(self.bank) if facts or overdue_here.exists() else ([], "")
        )
        self.overdue = overdue_here.none() if self.local_error else overdue_here

    def batches(self, facts: list[MemoryUnit], replans: int = 0) -> list[Job]:
        groups = defaultdict(list)
        for fact in facts:
            groups[frozenset(fact.tags), observation_scopes(fact.observation_scopes, fact.tags)].append(fact)
        size = self.planner.batch_size
        return [
            Job(group[start : start + size], scopes, replans)
            for (_, scopes), group in groups.items()
            for start in range(0, len(group), size)
        ]

    def run(self) -> None:
        stop_at = time.monotonic() + ROUND_SECONDS
        if self.comparers and not self.jobs and self.overdue.exists():
            self.catch_up(self.comparers[0])
        while self.jobs:
            self.run_wave()
            # Halves of a bad batch finish first, or a slow model could redo the same halving every round.
            if time.monotonic() > stop_at and not (self.jobs and self.jobs[0].replans):
                break
        self.lease.write(self.finish)

    def run_wave(self) -> None:
        """Plan and commit batches that share no scope together. One that has been tried before goes alone."""
        wave: list[Job] = []
        seen: set[tuple[str, ...]] = set()
        size = 1 if self.jobs[0].replans else self.planner.batches_per_commit
        for job in self.jobs:
            if seen.isdisjoint(job.scopes) and len(wave) < size:
                wave.append(job)
            seen.update(job.scopes)
        self.jobs = [job for job in self.jobs if not any(job is taken for taken in wave)]
        facts = [fact for job in wave for fact in job.facts]
        paraphrases = self.link_replaced(facts)
        sightings = Sightings.of(self.bank.pk, facts, seen) if len(wave) > 1 else Sightings()
        shown = [
            gather(self.bank, scope, job.facts, self.planner, sightings)
            for job in wave
            for scope in job.scopes
        ]
        try:
            self.commit(facts, [with_paraphrases(each, paraphrases) for each in shown])
        except (BadReply, Changed) as error:
            if len(wave) > 1:  # One of them needs attention of its own.
                self.jobs[:0] = [replace(job, replans=1) for job in wave]
            elif isinstance(error, BadReply):
                self.narrow(wave[0], error)
            elif wave[0].replans < MAX_REPLANS:  # After that, the next round has them.
                self.replan(wave[0])

    def link_replaced(self, facts: list[MemoryUnit]) -> Paraphrases:
        """The links are committed at once. If the batch then fails, its facts are still in the backlog."""
        paraphrases: Paraphrases = {}
        found = None
        for comparer in self.comparers:
            found = comparer.compare(facts, found)
            self.lease.write(partial(self.store, found))
            paraphrases |= {pk: [*paraphrases.get(pk, ()), *same] for pk, same in found.paraphrases.items()}
        return paraphrases

    def catch_up(self, comparer: Comparer) -> None:
        """Judge facts that are consolidated already. Only those that it bears on go back to the backlog."""
        found = comparer.compare(list(in_order(self.overdue)[: conf.CONSOLIDATION_ROUND_SIZE]))
        touched = {*found.paraphrases, *(change.new.pk for change in found.changes)}

        def write(operation: AsyncOperation) -> None:
            self.store(found, operation)
            MemoryUnit.objects.filter(pk__in=[fact.pk for fact in found.facts]).update(judged=True)
            MemoryUnit.objects.filter(pk__in=touched).update(consolidated_at=None)

        self.lease.write(write)

    def store(self, found: Findings, operation: AsyncOperation) -> None:
        if count := found.store():
            self.record(operation, Counter(facts_replaced=count), set())

    def commit(self, facts: list[MemoryUnit], shown: list[Gathered]) -> None:
        plans = [self.planner.plan(each.batch) if each.batch.facts else Plan() for each in shown]
        scopes = [changes_for(plan, gathered) for plan, gathered in zip(plans, shown, strict=True)]
        texts = [write.text for changes in scopes for write in changes.writes if write.needs_index]
        vectors = Vectors(texts) if texts else None
        tags = {tag for fact in facts for tag in fact.tags} | {
            tag for each in shown for tag in each.batch.scope
        }

        def write(operation: AsyncOperation) -> None:
            ids = [fact.pk for fact in facts]
            judged = bool(self.comparers) and not self.local_error
            counts = apply(facts, scopes, vectors, judged) + follow_links(ids)
            record(self.bank.pk, "consolidate", change="batch", ids=listed(ids), counts=counts)
            self.record(operation, counts, tags)

        self.lease.write(write)

    def replan(self, job: Job) -> None:
        """Edited facts go apart, so that one which keeps changing cannot hold the others back."""
        read = {fact.pk: fact.updated_at for fact in job.facts}
        again = in_order(chain.backlog_of(self.lease.operation).filter(pk__in=read))
        for edited in (True, False):
            facts = [fact for fact in again if (fact.updated_at != read[fact.pk]) == edited]
            self.jobs[:0] = self.batches(facts, job.replans + 1)

    def narrow(self, job: Job, error: BadReply) -> None:
        """Halve the batch until the one fact that the planner cannot handle is alone, and set that aside."""
        if half := len(job.facts) // 2:
            self.jobs[:0] = [
                replace(job, facts=part, replans=1) for part in (job.facts[:half], job.facts[half:])
            ]
            return
        [fact] = job.facts
        row = MemoryUnit.objects.backlog().filter(pk=fact.pk, updated_at=fact.updated_at)

        def set_aside(operation: AsyncOperation) -> None:
            count = row.update(
                consolidation_failed_at=Now(), consolidation_error=clean_text(str(error))[:500]
            )
            self.record(operation, Counter(set_aside=count), set(fact.tags))

        self.lease.write(set_aside)

    def record(self, operation: AsyncOperation, counts: Counter[str], tags: set[str]) -> None:
        done = operation.progress_done + counts["facts"] + counts["set_aside"]
        result = Counter(operation.result) + counts
        queue.advance(
            operation,
            done,
            self.total,
            task_payload=payload_with_refresh_tags(operation, tags),
            result=result,
        )

    def finish(self, operation: AsyncOperation) -> None:
        chain.queue_next_round_or_refreshes(operation)
        if self.overdue.exists():
            chain.submit_whole(self.bank.pk)
        # Clear the refresh tags: the next round has them, or the refreshes are queued.
        queue.update(
            operation,
            task_payload={"observation_scopes": payload_of(operation).get("observation_scopes")},
            result=operation.result | ({"local_model_error": self.local_error} if self.local_error else {}),
        )
        if count := operation.result.get("set_aside"):
            queue.fail(
                operation, f"Facts set aside after unusable replies: {count}. Retrying puts them back."
            )
        else:
            queue.complete(operation)
        if facts := operation.result.get("facts"):
            counts = {name: value for name, value in operation.result.items() if isinstance(value, int)}
            record(self.bank.pk, "consolidate", change="finished", counts=counts)
            signals.announce(
                signals.consolidated, MemoryUnit, bank_id=self.bank.pk, operation_id=operation.pk, facts=facts
            )


def restore_facts_for_retry(operation: AsyncOperation) -> None:
    if operation.result.get("set_aside"):
        chain.restore_set_aside(operation.bank_id)
    queue.update(operation, result={}, progress_done=0)
