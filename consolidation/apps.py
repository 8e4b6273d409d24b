from django.apps import AppConfig


class ConsolidationConfig(AppConfig):
    name = "consolidation"
    label = "hindsight_consolidation"
    verbose_name = "Consolidation"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from consolidation import checks, wiring  # noqa: F401
