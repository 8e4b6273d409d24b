"""Guessing the speakers of plain text, in which "Ulla: ..." is a turn and "Phone: ..." is not."""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from memory.conversations.field_names import is_field_name
from memory.text.roles import ASSISTANT, MACHINE_ROLES, USER, role_of_speaker

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
_STAMP = rf"(?:\d[\d./-]{{5,9}},?[ T])?{_CLOCK}(?:Z|[+-]\d\d:?\d\d|, \d[\d./-]{{5,9}})?"
_WORD = r"[^\W\d_][\w.'’-]{0,29}"
LABEL = re.compile(
    rf"[ \t]*(?:[\[(]?(?P<stamp>{_STAMP})[\])]?[ \t]+(?:- )?)?(?P<bold>\*\*|__)?"
    rf"(?:<(?P<nick>{_WORD})>(?= )|(?P<at>@)?(?P<name>{_WORD}(?:,? (?:{_WORD}|\d{{1,2}}\b)){{0,4}})(?:\*\*|__)?"
    r"(?: ?[(\[](?P<aside>[^()\[\]\n]{1,40})[)\]])?(?:\*\*|__)?(?::(?:\*\*|__)?(?=\s|$)|：))[ \t]*"
)
PARTICLES = frozenset("van von de der den del della di da dos du la le el al bin ibn ter ten zu y".split())  # noqa: SIM905
FIRST_PERSON = re.compile(
    r"\b(?:I|i|[Mm]y|me|[Ii]ch|[Mm]eine?|[Jj]e|[Yy]o|[Ii]k|[Яя]|меня)\b(?!\.e)|[我私僕]"
)
REPLY = re.compile(r"(?i)\b(?:hi|hey|hello|thanks|yeah|ok|okay)\b|^(?:yes|sure)\b.|[?？]")
# A leaflet or a policy is written so too.
ADDRESSING = re.compile(r"(?i)\b(?:we|you|your)\b|[!！你]")
TWO_WORDS, SIX_WORDS = re.compile(r"\w\W+\w"), re.compile(r"\S(?: \S+){5}")
FULL_STOP = re.compile(r"[.。…][\"'”’)]?$")
# An account, pronouns or a time: "(telegram:5501)", "(she/her)", "(10:32)".
SPEAKER_ASIDE = re.compile(r"\w:\w|^(?:she|he|they)/")
MAX_UNSPACED_NAME = 6


@dataclass(frozen=True)
class Label:
    """A line that opens with a name. `start` is the offset of the line, and `end` that of the words after it."""

    start: int
    end: int
    name: str
    words: str
    marked: bool  # It has a time, a handle or an account, as no field of a form has.
    bold: bool
    time: datetime | None

    @property
    def personal(self) -> bool:
        return self.marked or bool(FIRST_PERSON.search(self.words))

    @property
    def conversational(self) -> bool:
        return self.personal or bool(REPLY.search(self.words))

    @property
    def spoken(self) -> bool:
        return self.conversational or bool(ADDRESSING.search(self.words))

    @property
    def is_sentence(self) -> bool:
        words = self.words
        return bool(SIX_WORDS.search(words) or (FULL_STOP.search(words) and TWO_WORDS.search(words)))


def label_of(line: str, start: int = 0) -> Label | None:
    if not (match := LABEL.match(line)):
        return None
    name, aside = match["name"] or match["nick"], match["aside"] or ""
    words = line[match.end() :].strip()
    marked = bool(match["stamp"] or match["at"] or SPEAKER_ASIDE.search(aside))
    if match["nick"] and (not (match["stamp"] or FIRST_PERSON.search(words)) or "</" in words):
        return None
    if not role_of_speaker(name) and not (is_name(name) and (words or marked or match["bold"])):
        return None
    time = None
    with suppress(ValueError):
        time = datetime.fromisoformat(match["stamp"] or aside)
    return Label(start, start + match.end(), name, words, marked, bool(match["bold"]), time)


def is_name(name: str) -> bool:
    first, *others = name.split()
    if is_field_name(name) or len(name) > 64:
        return False
    if "\u3040" <= first[0] <= "\u9fff":  # With no spaces, a whole clause looks like one word.
        return len(name) <= MAX_UNSPACED_NAME
    if others and (first.islower() or others[-1].islower()):
        return False
    return all(not word.islower() or word in PARTICLES for word in others)


def find_labels(text: str) -> tuple[list[Label], list[int]]:
    """The lines that could open a turn, and the offsets of the other lines of text. Code has no turns."""
    labels, others = [], []
    start, fenced = 0, False
    for line in text.splitlines(keepends=True):
        label = label_of(line, start) if ":" in line or "：" in line or "<" in line else None
        if label and (not fenced or role_of_speaker(label.name) in (USER, ASSISTANT)):
            labels.append(label)
            fenced = False
        elif line.strip() and not line.startswith("#"):
            others.append(start)
        fenced ^= line.count("```") % 2 == 1
        start += len(line)
    return labels, others


def turn_labels(text: str, known: Collection[str] = ()) -> list[Label]:
    """The labels that open a turn; none unless `text` is a dialogue. `known` are speakers of the same document."""
    labels, others = find_labels(text)
    if not labels:
        return []
    opens = not others or labels[0].start < others[0]
    counts = Counter(label.name for label in labels)
    chat = [label for label in labels if role_of_speaker(label.name) in (USER, ASSISTANT)]
    if is_chat(chat, opens and bool(chat) and role_of_speaker(labels[0].name) != "", len(others)):
        # An answer is full of labels ("**Pros:** ..."), so any other speaker has to sound like one.
        people = {label.name for label in labels if label.personal and label.bold == chat[0].bold}
        people |= {labels[0].name} if opens else set()
        return [label for label in labels if role_of_speaker(label.name) or label.name in people]
    if not any(role_of_speaker(name) in (USER, ASSISTANT) for name in known):
        # Outside a chat, "System: Debian 12" is a field.
        labels = [label for label in labels if role_of_speaker(label.name) not in MACHINE_ROLES]
    sure = sure_speakers(labels, known)
    if not labels or not is_dialogue(
        labels, known, opens and (not others or labels[0].start < others[0]), len(others)
    ):
        return []
    if len(counts) > 1 and len(sure) < 2 and others:  # One speaker, whose message holds a list of fields.
        sure |= {labels[0].name} | {name for name, count in counts.items() if count > 1}
        return [label for label in labels if label.name in sure]
    return [label for label in labels if label.name in sure or counts[label.name] > 1 or not is_value(label)]


def sure_speakers(labels: list[Label], known: Collection[str]) -> set[str]:
    return {label.name for label in labels if label.spoken or label.name in known}


def is_chat(chat: list[Label], opens: bool, other_lines: int) -> bool:
    """Whether "User:" and "Assistant:" are speakers. In "Host: db1, User: admin" they are not."""
    if len({role_of_speaker(label.name) for label in chat}) > 1:
        return True
    speech = any(label.spoken or not label.words or label.is_sentence for label in chat)
    return bool(chat) and ((opens and (speech or not other_lines)) or any(label.personal for label in chat))


def is_value(label: Label) -> bool:
    return label.words[:1].isdigit() and not label.is_sentence


def is_dialogue(labels: list[Label], known: Collection[str], opens: bool, other_lines: int) -> bool:
    sure = sure_speakers(labels, known)
    names = [label.name for label in labels]
    speech = sum(label.name in sure or label.is_sentence for label in labels)
    if 2 * speech < len(labels) and not (opens and labels[0].personal):
        return False
    if opens and not other_lines:  # Each line names its own speaker, so nothing is credited on a guess.
        return bool(sure) or not any(name.islower() for name in names)
    changes = sum(one != other for one, other in pairwise(names))
    if changes >= len(set(names)) > 1:  # Someone speaks again, after someone else.
        return bool(sure) or len(labels) >= other_lines
    if not any(label.conversational or label.name in known for label in labels):
        return False  # Nobody answers, and nobody is known from the rest of the document.
    personal = {label.name for label in labels if label.personal}
    if opens:
        return names[0] in personal or len(sure) > 1 or (names[0] in sure and len(labels) == 1)
    return len(personal) > 1 or (len(sure) > 1 and len(labels) >= other_lines)
