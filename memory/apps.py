from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"
    label = "hindsight_memory"
    verbose_name = "Memory"
    default_auto_field = "django.db.models.BigAutoField"
