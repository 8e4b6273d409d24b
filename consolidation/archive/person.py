"""All that a bank holds about one person, without what it holds about others."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, Func, JSONField, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.fields import BigIntegerField

from consolidation.models import Directive, MentalModel, MentalModelHistory
from consolidation.personal.owners import Owner
from memory.erasing.delete import Everything
from memory.erasing.origins import AnyMissing
from memory.erasing.queued import divide
from memory.erasing.selection import NOTHING, ByTags, Selection
from memory.models import AsyncOperation, MemoryUnit, Mention, ObservationSource, Passage
from memory.models.documents import document_digest


class Person:
    """Given the selection that `forget` would use, by tags or by entity, or that of a whole bank."""

    def __init__(self, selection: Selection) -> None:
        self.selection, self.bank, matches = selection, selection.bank, selection.match()
        units = MemoryUnit.objects.filter(bank=self.bank)
        self.facts = matches.facts
        sources = ObservationSource.objects.filter(observation=OuterRef("pk"))
        only_theirs = Exists(sources.filter(fact__in=self.facts)) & ~Exists(
            sources.exclude(fact__in=self.facts)
        )
        self.observations = units.observations().filter(Q(pk__in=matches.observations) | only_theirs)
        self.units = units.filter(Q(pk__in=self.facts) | Q(pk__in=self.observations))
        # A passage that also gave a fact about someone else is left out. Its facts about them are not.
        self.passages = matches.whole_passages(self.bank)
        self.tagged = selection.units() if isinstance(selection, ByTags | Everything) else NOTHING
        self.cites_them = Q(evidence__overlap=ArraySubquery(self.units.values("pk")))
        others = units.exclude(pk__in=self.units).exclude(tags=[])
        self.cites_others = Q(evidence__overlap=ArraySubquery(others.values("pk")))

    def written_about_them(self, tagged: Q) -> Q:
        return (tagged | self.cites_them & ~Q(AnyMissing("evidence"))) & ~self.cites_others

    def models(self) -> QuerySet[MentalModel]:
        return MentalModel.objects.filter(self.written_about_them(self.tagged), bank=self.bank)

    def shared_models(self) -> QuerySet[MentalModel]:
        """They rest on other people's memories too."""
        models = MentalModel.objects.filter(self.cites_them | self.tagged, bank=self.bank)
        return models.exclude(pk__in=self.models())

    def versions(self) -> QuerySet[MentalModelHistory]:
        tagged = Q(mental_model__in=self.models().filter(self.tagged))
        return MentalModelHistory.objects.filter(
            self.written_about_them(tagged), mental_model__in=self.models()
        )

    def directives(self) -> QuerySet[Directive]:
        return Directive.objects.filter(self.tagged, bank=self.bank)

    def queued(self) -> Iterator[tuple[AsyncOperation, list[dict[str, Any]]]]:
        """Each retain that still holds text of theirs, with just those documents and items."""
        waiting = self.bank.operations.filter(operation_type="retain", task_payload__has_key="documents")
        for operation in waiting.order_by("created_at").iterator(1):
            documents = []
            for document in operation.task_payload["documents"][operation.progress_done :]:
                parts = divide(self.selection, document, operation.created_at)
                if items := [item for part in parts for item in part.going]:
                    documents.append(document | {"items": items, "append": True})
            if documents:
                yield operation, documents

    @cached_property
    def conditions(self) -> dict[str, Q]:
        """For each table of an archive that has rows about them, which those are."""
        documents = Q(pk__in=self.passages.values("document")) | Q(pk__in=self.facts.values("document"))
        mentions = Mention.objects.filter(unit__in=self.units)
        others = self.bank.passages.exclude(pk__in=self.passages).values("document")
        own = self.bank.documents.filter(documents).exclude(pk__in=others)
        kept_out = Q(digest__in=[document_digest(name) for name in own.values_list("external_id", flat=True)])
        tags = list(self.selection.named) if isinstance(self.selection, ByTags) else None
        return {
            "bank": Q(),
            "document": documents,
            "passage": Q(pk__in=self.passages),
            "unit": Q(pk__in=self.units),
            "supersession": Q(old__in=self.facts, new__in=self.facts),
            "possible_change": Q(old__in=self.facts, new__in=self.facts),
            "observation_source": Q(observation__in=self.observations, fact__in=self.facts),
            "observation_history": Q(observation__in=self.observations),
            "entity": Q(pk__in=mentions.values("entity")),
            "mention": Q(unit__in=self.units),
            "causal_link": Q(cause__in=self.facts, effect__in=self.facts),
            "mental_model": Q(pk__in=self.models()),
            "mental_model_history": Q(pk__in=self.versions()),
            "directive": Q(pk__in=self.directives()),
            "erased_passages": kept_out,
            "seen_chat": kept_out,
            "pause": Q(digest=Owner(self.bank.pk, tags).digest) if tags else NOTHING,
        }

    def columns(self, table: str) -> dict[str, Any]:
        """What replaces the columns that would name someone else's rows or tags."""
        if table == "document":
            own = Passage.objects.filter(document=OuterRef("pk"), pk__in=self.passages)
            tags = Subquery(own.values(tag=Func("tags", function="unnest")), template="ARRAY(%(subquery)s)")
            return {
                "tags": Func(tags, function="hindsight_tag_set", output_field=Passage._meta.get_field("tags"))
            }
        if table == "unit":
            return {"passage": Subquery(self.passages.filter(pk=OuterRef("passage")).values("pk"))}
        if table == "entity":  # Its other names may come from what someone else said.
            return {"aliases": Value({}, JSONField())}
        if table == "mental_model":  # The revisions of the whole bank mean nothing in a part of it.
            return {"seen_revision": Value(None, BigIntegerField())}
        return {}

    def queued_rows(self) -> Iterator[dict[str, Any]]:
        for operation, documents in self.queued():
            names = [document["document_id"] for document in documents]
            items = sum(len(document["items"]) for document in documents)
            yield {
                "id": operation.pk,
                "status": operation.status,
                "task_payload": {"items": items, "document_ids": names, "documents": documents},
                "progress_total": len(documents),
                "created_at": operation.created_at,
                "finished_at": operation.finished_at,
            }
