"""Django's command, with our triggers off while it loads a dump that already holds all that they would write."""

from typing import Any

from django.core.management.commands import loaddata
from django.db import connections

from memory.models import BankCounter

SWITCHES = r"""
SELECT DISTINCT format('ALTER TABLE %%s %%s TRIGGER USER', tgrelid::regclass, %s::text)
FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
WHERE relname LIKE 'hindsight\_%%' AND NOT tgisinternal AND pg_table_is_visible(tgrelid)
"""


class Command(loaddata.Command):
    def loaddata(self, fixture_labels: Any) -> None:
        """This runs in one transaction, so no other session finds the triggers off, and an error restores them."""
        self.triggers_off = False
        super().loaddata(fixture_labels)
        if self.triggers_off:
            self.switch_triggers("ENABLE")

    def save_obj(self, obj: Any) -> bool:
        # A dump has its counters before its memories. A fixture that was written by hand has none.
        if isinstance(obj.object, BankCounter) and not self.triggers_off:
            self.switch_triggers("DISABLE")
            self.triggers_off = True
        return super().save_obj(obj)

    def switch_triggers(self, how: str) -> None:
        with connections[self.using].cursor() as cursor:
            cursor.execute(SWITCHES, [how])
            for (statement,) in cursor.fetchall():
                cursor.execute(statement)
