import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.platform.processes import ROOT


def test_every_dependency_that_make_installs_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    groups = [project["dependencies"], *extras.values()]
    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if line[:1] != "#"]
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}

    for wanted in (Requirement(text) for group in groups for text in group if project["name"] not in text):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"Run `make pins`: requirements.txt lacks {wanted}."
