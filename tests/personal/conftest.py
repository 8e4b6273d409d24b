import pytest

from consolidation.api import Memory


@pytest.fixture(params=["a bank", "tags"])
def mine(request, db):
    """A person with a bank of their own, and one who shares a bank."""
    return Memory("acme", tags=["org:1", "user:7"]) if request.param == "tags" else Memory("user-7")


@pytest.fixture
def theirs(mine):
    return Memory("acme", tags=["org:1", "user:8"]) if mine.tags else Memory("user-8")
