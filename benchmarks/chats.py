"""Labelled chats that recall and `context()` are scored and fitted on.

A set is a file of JSON Lines, compressed with gzip, with one bank to a line:

    {"id", "sessions": [{"id", "date", "turns": [{"id", "speaker", "role", "text"}]}],
     "questions": [{"question", "date", "type", "answer", "evidence": [turn ids], "outdated": [turn ids]}]}

A question that has "before_session" is itself a turn of the bank. It sees only what came before it, and its
"evidence_sessions" count in place of its turns.
"""

import gzip
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks import harness
from memory.api import retain
from memory.errors import BadReply
from memory.models import Bank
from memory.testing import drain

UNDATED = date(2025, 1, 1)


@dataclass(frozen=True)
class Question:
    bank: str
    text: str
    kind: str
    evidence: frozenset[str]
    outdated: frozenset[str]
    times: dict[str, str]  # Arguments of recall.
    by_session: bool
    answer: str = ""

    def label(self, metadata: dict[str, Any]) -> str:
        """What the evidence calls the memory that has this metadata."""
        turn = metadata.get("turn", "")
        return turn.partition(":")[0] if self.by_session else turn


def read_banks(path: Path, every: int = 1) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines][::every]


def prepare(bank: dict[str, Any], prefix: str = "suite") -> list[Question]:
    """Store the bank, unless it is stored already."""
    bank_id = f"{prefix}-{bank['id']}"
    if not Bank.objects.filter(pk=bank_id).exists():
        for day, session in enumerate(bank["sessions"]):
            when = session["date"] or UNDATED + timedelta(days=day)
            if items := [item(turn, when) for turn in session["turns"] if turn["text"].strip()]:
                with suppress(BadReply):  # The text is stored all the same.
                    retain(bank_id, items, document_id=session["id"])
        drain()
        harness.analyze()
    return [question(bank_id, asked) for asked in bank["questions"]]


def item(turn: dict[str, Any], when: Any) -> dict[str, Any]:
    who = {"role": turn["role"]} if turn["role"] else {"role": "user", "name": turn["speaker"]}
    said = {"content": turn["text"], "timestamp": turn.get("date") or when, "metadata": {"turn": turn["id"]}}
    return said | who if turn["role"] or turn["speaker"] else said


def question(bank_id: str, asked: dict[str, Any]) -> Question:
    by_session = "before_session" in asked
    return Question(
        bank_id,
        asked["question"][:10_000],
        asked["type"],
        frozenset(asked["evidence_sessions" if by_session else "evidence"] if asked["evidence"] else ()),
        frozenset(asked["outdated"]),
        {"as_of" if by_session else "query_timestamp": asked["date"]} if asked["date"] else {},
        by_session,
        str(asked.get("answer") or ""),
    )
