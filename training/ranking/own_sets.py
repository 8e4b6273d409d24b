"""The project's own model-labelled sets, in the form of `benchmarks.chats`."""

import re
from pathlib import Path
from typing import Any

from benchmarks import recall_sets

LABEL = re.compile(r"\[(\w+)\] ")
ROLES = {"U": "user", "A": "assistant"}
CROWD = 10
KIND = "own"


def people(strangers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each bank also gets some of the `strangers`' chats, so that there is much to tell its own from."""
    banks = []
    for number, text in enumerate(Path(__file__).with_name("people.txt").read_text().split("\n= ")[1:]):
        name, _, rest = text.partition("\n")
        chats, *asked = rest.split("\n? ")
        sessions = strangers[CROWD * number : CROWD * (number + 1)]
        for place, chat in enumerate(chats.split("\n\n")):
            turns = [turn(line, f"own{place}:{n}") for n, line in enumerate(chat.splitlines())]
            sessions.insert(place * 7 % (len(sessions) + 1), {"turns": turns})
        banks.append(
            {
                "id": f"people-{name}",
                "sessions": [{**each, "id": f"s{n}", "date": None} for n, each in enumerate(sessions)],
                "questions": [question(*line.split(" |")) for line in asked],
            }
        )
    return banks


def turn(line: str, unlabelled: str) -> dict[str, Any]:
    speaker, _, text = line.partition(": ")
    label = LABEL.search(text)
    return {
        "id": label[1] if label else unlabelled,
        "speaker": speaker,
        "role": ROLES.get(speaker),
        "text": LABEL.sub("", text),
    }


def question(text: str, labels: str, day: str | None = None) -> dict[str, Any]:
    return {"question": text, "date": day, "type": KIND, "evidence": labels.split(), "outdated": []}


def notes() -> list[dict[str, Any]]:
    labelled = recall_sets.notes()
    sessions = [
        {
            "id": items[0]["document_id"],
            "date": items[0]["timestamp"],
            "turns": [
                {"id": item["metadata"]["label"], "speaker": "", "role": None, "text": item["content"]}
                for item in items
            ],
        }
        for _, items in labelled.documents
    ]
    questions = [question(each.text, " ".join(each.evidence), labelled.now) for each in labelled.questions]
    return [{"id": "notes", "sessions": sessions, "questions": questions}]
