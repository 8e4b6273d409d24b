"""What a unit is found by. It lives apart from the unit, whose updates then leave the search indexes alone."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from pgvector.django import HalfVectorField

from memory.models.banks import Bank
from memory.models.fields import INTERNAL
from memory.models.units import MemoryUnit


class EmbeddingSpace(models.Model):
    """One embedding model. Recall uses the active space; a second exists while vectors are rebuilt."""

    id = models.SmallIntegerField(primary_key=True)
    model = models.TextField(unique=True)
    dimensions = models.PositiveIntegerField()
    reading = models.JSONField(
        default=dict, db_default={}, help_text="The pooling, prefixes and length that are not the usual ones."
    )
    active = models.BooleanField(default=False)
    switched_at = models.DateTimeField(
        null=True, help_text="When `hindsight_reembed` made it the active one."
    )

    class Meta:
        db_table = "hindsight_embedding_space"
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["active"], condition=models.Q(active=True), name="hindsight_one_space"
            )
        ]

    def __str__(self) -> str:
        return self.model

    @property
    def signature(self) -> dict[str, object]:
        """Equal for spaces whose vectors can be compared, in whichever database."""
        return {"model": self.model, "dimensions": self.dimensions, **self.reading}


class Embedding(models.Model):
    """The only vector column. It has no fixed dimension; each space has a partial HNSW index on it."""

    pk = models.CompositePrimaryKey("unit", "space")
    unit = models.ForeignKey(MemoryUnit, related_name="embeddings", db_index=False, **INTERNAL)
    space = models.ForeignKey(EmbeddingSpace, related_name="embeddings", db_index=False, **INTERNAL)
    vector = HalfVectorField()
    signs = models.BinaryField(
        db_default=b"", help_text="The sign bits of its tokens' vectors, if the model has them."
    )

    class Meta:
        db_table = "hindsight_embedding"
        default_permissions = ()


class UnitTerms(models.Model):
    """A unit's keywords, repeats included, each hashed with the bank's id so that banks share no postings."""

    unit = models.OneToOneField(MemoryUnit, primary_key=True, related_name="keywords", **INTERNAL)
    bank = models.ForeignKey(Bank, related_name="+", db_index=False, **INTERNAL)
    terms = ArrayField(models.BigIntegerField())
    fingerprint = models.BigIntegerField(null=True, help_text="Equal for units of a bank that say the same.")
    sentences = models.BinaryField(
        null=True, help_text="Their places and kinds. Empty until a worker has read it."
    )

    class Meta:
        db_table = "hindsight_unit_terms"
        default_permissions = ()
        indexes = [
            GinIndex(fields=["terms"], name="hindsight_terms", fastupdate=False),
            models.Index(fields=["fingerprint"], name="hindsight_fingerprint"),
            models.Index(fields=["bank"], name="hindsight_terms_bank"),
            models.Index(fields=["bank"], condition=models.Q(sentences=None), name="hindsight_terms_unread"),
        ]


class TermCount(models.Model):
    """In how many of a bank's units a term occurs. Triggers keep it."""

    pk = models.CompositePrimaryKey("bank", "term")
    bank = models.ForeignKey(Bank, related_name="+", db_index=False, **INTERNAL)
    term = models.BigIntegerField()
    units = models.IntegerField()

    class Meta:
        db_table = "hindsight_term_count"
        default_permissions = ()
