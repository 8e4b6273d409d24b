"""A multi-tenant support desk. Each test decides what is followed."""

import uuid

from django.db import models


class Organization(models.Model):
    name = models.TextField(blank=True)


class Customer(models.Model):
    org = models.ForeignKey(Organization, models.CASCADE)


class Ticket(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
    private = models.BooleanField(default=False)
    status = models.TextField(default="open")


class Message(models.Model):
    ticket = models.ForeignKey(Ticket, models.CASCADE)
    body = models.TextField(blank=True)
    read = models.BooleanField(default=False)


class Note(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, db_column="Note Id")
    text = models.TextField()
    readers = models.ManyToManyField(Organization)

    class Meta:
        db_table = "Desk Notes"


class PinnedNote(Note):
    pass
