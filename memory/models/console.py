"""Proxies that give pages of the admin a place in its menu. They use their parents' permissions."""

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
