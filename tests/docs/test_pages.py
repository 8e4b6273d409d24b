"""The docs' examples run as they are printed, and their links lead somewhere."""

import doctest
import re
from pathlib import Path

import pytest
from django.utils.text import slugify

from consolidation.api import create_mental_model
from consolidation.models import MentalModel
from hindsight.models import APIKey
from memory.api import retain
from memory.conf import Conf
from memory.models import MemoryUnit

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_each_step_prints_what_the_page_shows(page, db, settings):
    settings.HINDSIGHT_EMBEDDING_MODEL, settings.HINDSIGHT_NLI_MODEL = Conf.EMBEDDING_MODEL, Conf.NLI_MODEL
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.S)
    steps = "\n".join(block.replace("\n\n", "\n<BLANKLINE>\n") for block in blocks)
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(steps, {}, page, page, 0))
    assert result.attempted and not result.failed


def test_the_script_copies_a_bank_and_a_second_run_adds_nothing(live_server):
    retain("old", "The depot shuts at six.", document_id="a/b #1", tags=["x"], timestamp="2025-03-01")
    retain("old", "The gate is blue.", context="A visit", metadata={"by": "Ann"})
    create_mental_model("old", name="Depot", source_query="When does it shut?", slug="hours")
    script, key = {}, APIKey.objects.issue()[1]
    exec(re.search(r"# copy_bank.py\n(.*?)```", (ROOT / "docs/moving.md").read_text(), re.S)[1], script)

    with (
        script["connect"](live_server.url, key, "old") as old,
        script["connect"](live_server.url, key, "new") as new,
    ):
        script["copy_bank"](old, new)
        script["copy_bank"](old, new)

    facts = MemoryUnit.objects.order_by("text").values_list(
        "text", "tags", "context", "metadata", "mentioned_at__date"
    )
    assert list(facts.filter(bank="new")) == list(facts.filter(bank="old"))
    assert MentalModel.objects.get(bank="new").slug == "hours"


def anchors(page):
    return {slugify(title) for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_every_link_between_pages_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)([^) ]+)\)", page.read_text()):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and slugify(anchor) not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Conf.__annotations__ if f"`HINDSIGHT_{name}`" not in page] == []
