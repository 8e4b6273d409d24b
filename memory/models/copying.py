"""Inserting wide rows with COPY. Django takes longer to compile their INSERT than PostgreSQL to run it."""

from collections.abc import Sequence

from django.db import connections
from django.db.models import Model
from django.db.models.expressions import DatabaseDefault

from memory.database import alias, copy_rows


def copy_in(rows: Sequence[Model]) -> None:
    """As `bulk_create`, for rows that have their keys. What the database fills in is not read back.

    A field that has only a database default is set in every row or in none.
    """
    if not rows:
        return
    connection, first = connections[alias()], rows[0]
    fields = [
        field
        for field in first._meta.concrete_fields
        if not isinstance(vars(first)[field.attname], DatabaseDefault)
    ]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ([f.get_db_prep_save(f.pre_save(row, True), connection) for f in fields] for row in rows)
    copy_rows(f'"{first._meta.db_table}" ({columns})', values)
    for row in rows:
        row._state.adding, row._state.db = False, alias()
