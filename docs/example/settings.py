from hindsight.settings import *  # noqa: F403

INSTALLED_APPS = ["docs.example", *INSTALLED_APPS]  # noqa: F405
ROOT_URLCONF = "docs.example.urls"
LOGIN_URL = "chat"
SESSION_COOKIE_NAME = "example_session"

HINDSIGHT_MEMORY_FOR = "docs.example.assistant.memory_for"
