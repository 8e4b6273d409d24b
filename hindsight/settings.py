"""Settings of the standalone project, and the only module that reads the environment."""

import typing
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import environ
import platformdirs

from hindsight.embedded.server import Server
from hindsight.standalone import datadir
from memory.conf import Conf
from memory.errors import Misconfigured
from memory.supervisor import defaults

BASE_DIR = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (BASE_DIR / "manage.py").exists()

env = environ.Env()
if IN_CHECKOUT and (BASE_DIR / ".env").exists():
    env.read_env(BASE_DIR / ".env")


def _typed(name: str, annotation: Any) -> Any:
    kind = typing.get_origin(annotation) or annotation
    read = {bool: env.bool, int: env.int, float: env.float, list: env.list, dict: env.json}.get(kind, env.str)
    try:
        return read(name)
    except ValueError:
        raise Misconfigured(f"{name} must be of type {kind.__name__}, not {env.str(name)!r}.") from None


def _database(variable: str) -> dict[str, Any]:
    if not (url := env.str(variable, "")):
        return Server(HINDSIGHT_DATA_DIR).database_settings()
    try:
        if url.startswith(("postgres://", "postgresql://")):
            config = dict(env.db_url_config(url))
            return {**config, "HOST": unquote(config["HOST"])}  # A socket's folder is written with %2F.
    except ValueError:
        pass
    raise Misconfigured(f"{variable} must look like postgres://USER:PASSWORD@HOST:5432/NAME.")


HINDSIGHT_BANKS_FOR = "hindsight.models.banks_for"

for _name, _annotation in typing.get_type_hints(Conf).items():
    if env.str(f"HINDSIGHT_{_name}", ""):
        globals()[f"HINDSIGHT_{_name}"] = _typed(f"HINDSIGHT_{_name}", _annotation)

_default_data_dir = (
    BASE_DIR / ".hindsight" if IN_CHECKOUT else platformdirs.user_data_path("django-hindsight")
)
HINDSIGHT_DATA_DIR = Path(env.str("HINDSIGHT_DATA_DIR", "") or _default_data_dir).expanduser().resolve()

SECRET_KEY = env.str("SECRET_KEY", "") or datadir.secret_key(HINDSIGHT_DATA_DIR)
WEB_CONCURRENCY = max(_typed("WEB_CONCURRENCY", int), 1) if env.str("WEB_CONCURRENCY", "") else 1
DEBUG = env.bool("HINDSIGHT_DEBUG", False)
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

if env.bool("HINDSIGHT_BEHIND_HTTPS_PROXY", False):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True

# With CONN_MAX_AGE at 0, django-q2 reconnects for every task. A connection's first recall takes twice as long.
_kept_open: dict[str, Any] = {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DATABASES = {"default": _kept_open | _database("DATABASE_URL")}
if env.str("REPLICA_DATABASE_URL", ""):
    HINDSIGHT_REPLICA = "replica"
    DATABASES["replica"] = _kept_open | _database("REPLICA_DATABASE_URL") | {"TEST": {"MIRROR": "default"}}
    DATABASES["replica"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 2)

Q_CLUSTER = {**defaults.Q_CLUSTER}

INSTALLED_APPS = [
    "hindsight",
    "memory",
    "consolidation",
    "django_q",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

ROOT_URLCONF = "hindsight.urls"
WSGI_APPLICATION = "hindsight.wsgi.application"
TIME_ZONE = "UTC"

# Static files are served straight from the apps, so there is no `collectstatic` step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# With DEBUG off, Django's default sends errors only by mail.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.str("HINDSIGHT_LOG_LEVEL", "WARNING").upper()},
}
