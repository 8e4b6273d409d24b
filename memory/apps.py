from pathlib import Path
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_migrate, pre_migrate

from memory.supervisor import defaults

# On import, which is before django-q2 reads its settings if this app is listed first.
defaults.apply_unless_configured()


class MemoryConfig(AppConfig):
    name = "memory"
    label = "hindsight_memory"
    verbose_name = "Memory"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from memory import checks, unmigrated, wiring  # noqa: F401
        from memory.host import foreign_keys, triggers
        from memory.operations.tick import install_schedule

        # In a clone without symbolic links, as on Windows, the link to the templates is a plain file.
        if Path(self.path, "templates").is_file():
            engines: list[dict[str, Any]] = settings.TEMPLATES
            for engine in engines:
                engine["DIRS"] = [*engine.get("DIRS", ()), Path(self.path).with_name("templates")]

        pre_migrate.connect(checks.create_pgvector, sender=self)
        pre_migrate.connect(unmigrated.migrate_anyway, sender=self)
        post_migrate.connect(install_schedule, sender=self)
        post_migrate.connect(triggers.install_after_migrate, sender=self)
        post_migrate.connect(foreign_keys.copy_on_delete, sender=self)
