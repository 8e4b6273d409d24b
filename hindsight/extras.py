"""The standalone project, HTTP and MCP need packages that the two apps do not."""

from importlib.util import find_spec

from memory.errors import Misconfigured

SERVER_MODULES = (
    "django_mcpz",
    "environ",
    "ninja",
    "platformdirs",
    "prometheus_client",
    "psutil",
    "waitress",
    "whitenoise",
)


def require_server() -> None:
    if not all(map(find_spec, SERVER_MODULES)):
        raise Misconfigured(
            'This needs the `server` extra of django-hindsight. In a clone: pip install ".[server]"'
        )
