"""A program written against a release keeps working."""

import json
from pathlib import Path

import pytest

from tests.released.surface import surface

RELEASES = sorted(Path(__file__).parent.glob("surface-*.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text())


def test_every_released_name_is_still_there(released):
    assert set(released["names"]) - set(surface()["names"]) == set()


def test_released_functions_have_only_gained_optional_parameters(released):
    signatures = surface()["signatures"]
    for path, before in released["signatures"].items():
        now = signatures[path]
        positional = [each.split()[0] for each in before if "POSITIONAL" in each]
        assert [each.split()[0] for each in now[: len(positional)]] == positional, path
        assert all(each in now or each.replace(" required", " optional") in now for each in before), path
        assert all(each in before or each.endswith(" optional") for each in now), path
