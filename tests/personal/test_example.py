from pathlib import Path

from docs.example import settings as example
from docs.example.people import create_people
from memory.testing import scripted_llm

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
