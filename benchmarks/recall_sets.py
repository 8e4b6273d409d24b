"""The labelled sets that recall is scored on, as retain items and questions."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass
class Question:
    bank: str
    text: str
    evidence: set[str]  # The `label` metadata of the items that answer it.
    kind: str


@dataclass
class Labelled:
    documents: list[tuple[str, list[dict[str, Any]]]]  # (bank, items)
    questions: list[Question]
    now: str | None = None


def locomo(path: Path) -> Labelled:
    """LoCoMo (Maharana et al., ACL 2024), labelled by its authors. Unanswerable questions are left out."""
    found = Labelled([], [])
    for sample in json.loads(path.read_text()):
        bank, dialogue, labels = sample["sample_id"], sample["conversation"], set()
        for name in sorted(filter(re.compile(r"session_\d+").fullmatch, dialogue), key=lambda n: int(n[8:])):
            when = datetime.strptime(dialogue[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(
                tzinfo=UTC
            )
            items = []
            for turn in dialogue[name]:
                photo = f" [shares a photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                text, label = f"{turn['speaker']}: {turn['text']}{photo}", turn["dia_id"]
                items.append(
                    {"content": text, "timestamp": when, "document_id": name, "metadata": {"label": label}}
                )
                labels.add(label)
            found.documents += [(bank, items)] if items else []
        for qa in sample["qa"]:
            cited = re.findall(r"D:?(\d+):(\d+)", " ".join(qa.get("evidence", [])))
            evidence = {f"D{int(chat)}:{int(turn)}" for chat, turn in cited} & labels
            if evidence and qa["category"] in CATEGORIES:
                found.questions.append(Question(bank, qa["question"], evidence, CATEGORIES[qa["category"]]))
    return found


def notes() -> Labelled:
    """A small firm's notes and tickets: model-written and model-labelled."""
    found = Labelled([], [], now="2025-06-30T12:00:00Z")
    for line in Path(__file__).with_name("recall_notes.txt").read_text().splitlines():
        if line.startswith("= "):
            _, name, day = line.split()
            found.documents.append(("notes", items := []))
        elif line.startswith("? "):
            kind, text, evidence = line[2:].split(" | ")
            found.questions.append(Question("notes", text, set(evidence.split()), kind))
        elif line and not line.startswith("#"):
            label = f"{name}.{len(items) + 1}"
            items.append(
                {"content": line, "timestamp": day, "document_id": name, "metadata": {"label": label}}
            )
    return found
