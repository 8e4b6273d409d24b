import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

from docs.example import settings as example
from docs.example.people import create_people
from memory.testing import EMBEDDING_MODEL, scripted_llm

ROOT = Path(__file__).parents[2]


def test_each_user_has_their_own_memory_and_the_teams(db, client, settings):
    settings.INSTALLED_APPS = ["docs.example", *settings.INSTALLED_APPS]
    settings.ROOT_URLCONF, settings.HINDSIGHT_MEMORY_FOR = example.ROOT_URLCONF, example.HINDSIGHT_MEMORY_FOR
    create_people()
    assert "Continue as Ana" in client.get("/").text

    client.post("/sign-in/", {"name": "Ana"})
    page = client.post("/", {"text": "I have two cats. Where is the team lunch?"}, follow=True).text
    assert "peanuts" in page and "20 euros" in page and "vegan" not in page
    assert "I have two cats." in client.get("/memory/").text

    client.post("/sign-in/", {"name": "Ben"})
    client.post("/team/", {"text": "The team lunch has moved to the canteen."})
    with scripted_llm("At the canteen.") as requests:
        page = client.post("/", {"text": "Where is the team lunch?"}, follow=True).text
    assert "At the canteen." in page and "cats" not in page
    assert all(word in requests[0].messages[0]["content"] for word in ("vegan", "canteen"))


def test_the_readme_shows_the_examples_memory_code():
    code = (ROOT / "docs/example/assistant.py").read_text()
    assert code[code.index("def memory_for") :] in (ROOT / "README.md").read_text()


def test_one_command_serves_it_and_leaves_nothing_running(tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.startswith("HINDSIGHT_")}
    env |= {"HINDSIGHT_DATA_DIR": str(tmp_path), "HINDSIGHT_EMBEDDING_MODEL": EMBEDDING_MODEL}
    env["HINDSIGHT_NLI_MODEL"] = "off"
    command = [sys.executable, "-m", "docs.example", "0"]
    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True) as site:
        try:
            url = re.search(r"http\S+", site.stdout.readline())[0]
            assert "Continue as Ben" in httpx.get(url, timeout=60, trust_env=False).text
        finally:
            site.terminate()
        assert "PostgreSQL is stopped" in site.stdout.read()
