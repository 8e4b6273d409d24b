"""A host's plain pytest class, which a test copies into a project."""

import pytest

from consolidation.api import reflect
from memory import testing
from memory.api import retain


@testing.offline()
@pytest.mark.django_db
class TestDepot:
    @pytest.fixture(autouse=True)
    def depot(self):
        retain("acme", ["The depot shuts at six."] * 2)

    def test_repeats_merge(self):
        testing.drain(raise_errors=True)
        assert "observed 2 times" in reflect("acme", "When does the depot shut?").text
