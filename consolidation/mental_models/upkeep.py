"""The tick's bookkeeping of staleness: since when a model is stale, and keeping the test of it cheap.

The test tries a model's filter on every scope that changed after `seen_revision`. With a model and a
scope for each user that is users times users, unless fresh models are moved up to the bank's revision.
"""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Now

from consolidation.models import MentalModel
from consolidation.models.mental_models import QUESTION, MentalModelQuerySet, unseen_changes
from memory.banks.locking import short_transaction
from memory.models import BankCounter, ScopeRevision

# A model is moved up once it is this many revisions, or this many changed scopes, behind.
CATCH_UP_REVISIONS = 200
CATCH_UP_SCOPES = 10
UNTAGGED = None


def note_staleness() -> None:
    undated = MentalModel.objects.filter(stale_since=None)
    with short_transaction():
        skip_unrelated_changes(undated)
        date_stale(undated)
        if (dated := MentalModel.objects.exclude(stale_since=None)).exists():
            _unlocked(dated.exclude(_far_behind()).fresh()).update(stale_since=None)
        # A model whose question was edited is not fresh, and keeps the revision that its answer saw.
        revision = Subquery(BankCounter.objects.filter(bank=OuterRef("bank")).values("revision"))
        _unlocked(undated.filter(_far_behind()).fresh()).update(seen_revision=revision)


def date_stale(models: MentalModelQuerySet) -> None:
    first_change = Subquery(unseen_changes().order_by("changed_at").values("changed_at")[:1])
    _unlocked(models.filter(stale_since=None).stale()).update(stale_since=Coalesce(first_change, Now()))


def skip_unrelated_changes(models: QuerySet[MentalModel]) -> None:
    """Move up the models whose tags alone rule out every change, in time linear in models and scopes."""
    behind = models.filter(_far_behind(), answered=QUESTION).exclude(tags=[])
    rows = behind.select_for_update(skip_locked=True, of=["self"], no_key=True)
    by_bank: dict[str, list[Any]] = defaultdict(list)
    for model in rows.values_list("pk", "bank", "tags", "tags_match", "seen_revision", named=True):
        by_bank[model.bank].append(model)
    for bank_id, group in by_bank.items():
        # Read before the scopes, so that no change up to this revision is missed.
        revision = BankCounter.objects.get(bank=bank_id).revision
        changed = _last_changes(bank_id, after=min(model.seen_revision for model in group))
        unaffected = [m.pk for m in group if _last_possible(changed, m.tags, m.tags_match) <= m.seen_revision]
        MentalModel.objects.filter(pk__in=unaffected).update(seen_revision=revision)


def _far_behind() -> Q:
    later = ScopeRevision.objects.filter(bank=OuterRef("bank"), revision__gt=OuterRef("seen_revision"))
    crowded = Q(bank__counter__revision__gt=F("seen_revision")) & Q(Exists(later[CATCH_UP_SCOPES:]))
    return Q(bank__counter__revision__gt=F("seen_revision") + CATCH_UP_REVISIONS) | crowded


def _last_changes(bank_id: str, after: int) -> dict[str | None, int]:
    """For each tag, the last revision that changed a scope with it."""
    scopes = ScopeRevision.objects.filter(bank=bank_id, revision__gt=after).order_by("revision")
    return {
        tag: revision
        for tags, revision in scopes.values_list("tags", "revision")
        for tag in tags or [UNTAGGED]
    }


def _last_possible(changed: dict[str | None, int], tags: list[str], mode: str) -> int:
    """No scope that this filter matches changed after the revision returned."""
    revisions = [changed.get(tag, 0) for tag in tags]
    tagged = max(revisions) if mode in ("any", "any_strict") else min(revisions)
    return max(tagged, changed.get(UNTAGGED, 0)) if mode in ("any", "all") else tagged


def _unlocked(models: QuerySet[MentalModel]) -> QuerySet[MentalModel]:
    return MentalModel.objects.filter(
        pk__in=models.select_for_update(skip_locked=True, of=["self"]).values("pk")
    )
