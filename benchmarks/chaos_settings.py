"""The settings of the chaos run's workers: the standalone project's, with Django's groups as a followed model."""

from django.apps import AppConfig

from hindsight.settings import *  # noqa: F403

INSTALLED_APPS = [*INSTALLED_APPS, f"{__name__}.FollowsGroups"]  # noqa: F405
HINDSIGHT_WEBHOOK_ALLOWED_HOSTS = ["127.0.0.1"]  # The run starts its own receiver.
del ROOT_URLCONF  # noqa: F821  Workers serve no page, and start sooner without it.


class FollowsGroups(AppConfig):
    name = "benchmarks"

    def ready(self) -> None:
        from benchmarks import chaos_features  # noqa: F401
