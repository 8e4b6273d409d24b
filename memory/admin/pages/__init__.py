"""A module for each page of the admin. Importing one registers it."""

from memory.admin.pages import banks, documents, entities, events, operations, overview, records, units  # noqa: F401
