"""Stable document ids for the rows of a file, which are what lets a rerun skip."""

import hashlib
import re
from collections import Counter

PART = r"#part-[0-9a-f]{12}$"
FEWEST_ROWS, FURTHER_ROWS, MOST_ROWS = 200, 400, 5_000
MOST_CHARACTERS = 1_000_000


def whole_of(document_id: str) -> str:
    return re.sub(PART, "", document_id)


class Parts:
    """Cuts a long run of rows into documents: `name`, then `name#part-...`.

    The rows' own text picks the cuts and names the parts. With a cut every N rows, one new row would
    shift all the later ones, and everything after it would be extracted and embedded again.
    """

    def __init__(self, name: str, chat: str = "") -> None:
        """Where a file holds several chats, each has parts of its own."""
        self.name, self.chat = name, chat
        self.current = f"{name}#part-{short_hash(chat)}" if chat else name
        self.rows = self.characters = 0
        self.openers: Counter[str] = Counter()

    def document_for(self, content: str) -> str:
        digest = short_hash(content)
        full = self.rows >= MOST_ROWS or self.characters + len(content) > MOST_CHARACTERS
        if self.rows and (full or (self.rows >= FEWEST_ROWS and int(digest, 16) % FURTHER_ROWS == 0)):
            self.openers[digest] += 1
            self.current = f"{self.name}#part-{short_hash(f'{self.chat}{digest}{self.openers[digest]}')}"
            self.rows = self.characters = 0
        self.rows += 1
        self.characters += len(content)
        return self.current


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
