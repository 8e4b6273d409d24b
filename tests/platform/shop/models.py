"""An app of a host project, with its own user model and foreign keys to memories."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import connection, models
from django.dispatch import receiver

from memory import signals
from memory.models import Bank, Document, Entity, MemoryUnit


class Member(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(primary_key=True)
    is_staff = True

    USERNAME_FIELD = "email"
    objects = BaseUserManager()


class Order(models.Model):
    bank = models.ForeignKey(Bank, null=True, on_delete=models.CASCADE)
    document = models.ForeignKey(Document, null=True, on_delete=models.SET_NULL)
    reason = models.ForeignKey(MemoryUnit, null=True, on_delete=models.SET_NULL, related_name="+")
    about = models.ManyToManyField(Entity)


class Bookmark(models.Model):
    unit = models.ForeignKey(MemoryUnit, on_delete=models.CASCADE)


class Remark(models.Model):
    bookmark = models.ForeignKey(Bookmark, on_delete=models.CASCADE)


class Heard(models.Model):
    signal = models.TextField()
    in_transaction = models.BooleanField()


def listen(name):
    @receiver(getattr(signals, name), weak=False)
    def hear(bank_id, **details):
        Heard.objects.create(signal=name, in_transaction=connection.in_atomic_block)


for name in signals.__all__:
    listen(name)
