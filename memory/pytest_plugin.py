"""For a host's `conftest.py`: `pytest_plugins = ["memory.pytest_plugin"]`. It needs pytest-django."""

from collections.abc import Iterator
from types import ModuleType

import pytest


@pytest.fixture
def hindsight(db: None) -> Iterator[ModuleType]:
    """The test database with `offline()` in force. Its value is the module `memory.testing`."""
    from memory import testing  # Plugins are imported before Django is set up.

    with testing.offline():
        yield testing
