"""The admin's own models. The proxies give pages a place in its menu, and use their parents' permissions."""

from django.db import models
from django.db.models.functions import Now

from memory.models.banks import Bank
from memory.models.operations import AsyncOperation


class Overview(Bank):
    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name_plural = "overview"


class InFlightOperation(AsyncOperation):
    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = "in-flight operation"


class FormSubmission(models.Model):
    """A form that added something, so that sending it again does not."""

    digest = models.CharField(primary_key=True, max_length=64)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "hindsight_form_submission"
        default_permissions = ()
