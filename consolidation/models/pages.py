"""Knowledge pages: a tree of folders whose leaves are mental models."""

import uuid

from django.db import models
from django.utils import timezone

from consolidation.models.mental_models import MentalModel
from memory.models import Bank
from memory.models.fields import OWNED


class KnowledgeNode(models.Model):
    """A page if it has a mental model, which holds its text. Otherwise a folder."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    bank = models.ForeignKey(Bank, related_name="knowledge_nodes", db_index=False, **OWNED)
    parent = models.ForeignKey(
        "self", verbose_name="folder", null=True, blank=True, related_name="children", **OWNED
    )
    name = models.CharField(max_length=256)
    mental_model = models.OneToOneField(MentalModel, null=True, editable=False, related_name="page", **OWNED)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        db_table = "hindsight_knowledge_node"
        verbose_name = "knowledge page"
        constraints = [
            models.UniqueConstraint(
                fields=["bank", "parent", "name"], nulls_distinct=False, name="hindsight_node_name_once"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_folder(self) -> bool:
        return self.mental_model_id is None
