from django.apps import AppConfig


class DeskConfig(AppConfig):
    name = "tests.host.desk"
    default_auto_field = "django.db.models.AutoField"
