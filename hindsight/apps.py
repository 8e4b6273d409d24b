from django.apps import AppConfig

from hindsight.extras import require_server

require_server()


class ServerConfig(AppConfig):
    name = "hindsight"
    label = "hindsight_server"
    verbose_name = "Server"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from hindsight import wiring  # noqa: F401
