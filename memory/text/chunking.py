"""Cutting text into passages that join up again, exactly, into the text.

Cuts fall at paragraphs and speakers' turns, so an edit in one leaves the others unchanged. Only a
paragraph that is too long is cut further: at sentences, then at words.
"""

import re
from collections.abc import Iterator

from memory.text.words import count_tokens

MAX_TOKENS = 180  # With room to spare in the 256 that the default embedder reads.
SPEAKER = re.compile(r"[ \t]*([^\W\d_][\w.'’-]{0,19}(?: [^\W\d_a-z][\w.'’-]{0,19}){0,2}):[ \t]+(?=\S)")
LABELS = frozenset(
    """note reminder fyi update warning error info debug subject title date from to cc re status summary todo
    priority tags description action result source example decision question answer""".split()  # noqa: SIM905
)
HEADING = re.compile(r"\s*(?:#{1,6} [^\n]*\s*)+")
SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|No|vs))(?<!\b(?:Mrs|e\.g|i\.e))[.!?][\"'”’)]{0,3}\s+(?![a-z])|[。！？]+\s*|\n\s*"
)
FINER_CUTS = (SENTENCE_END, re.compile(r"\s+"), re.compile(r".{1,20}", re.DOTALL))


def speaker_of(line: str) -> str:
    match = SPEAKER.match(line)
    return match[1] if match and match[1].casefold() not in LABELS else ""


def chunk(text: str) -> list[tuple[str, str]]:
    """(speaker, slice) pairs. The speaker is empty outside a turn."""
    passages: list[tuple[str, str]] = []
    blank = ""
    for speaker, block in blocks(text):
        for piece in pack(block):
            if piece.strip():
                passages.append((speaker, blank + piece))
                blank = ""
            else:
                blank += piece
    passages[-1] = (passages[-1][0], passages[-1][1] + blank)
    return passages


def blocks(text: str) -> Iterator[tuple[str, str]]:
    """Paragraphs and turns. A heading stays with what follows it, and a turn runs on until the next."""
    lines: list[str] = []
    speaker, after_blank, has_body = "", False, False
    for line in text.splitlines(keepends=True):
        if line.strip():
            turn, heading = speaker_of(line), bool(HEADING.fullmatch(line))
            if has_body and (turn or heading or after_blank):
                yield speaker, "".join(lines)
                lines, has_body = [], False
            speaker = "" if heading else turn or speaker
            has_body = has_body or not heading
        lines.append(line)
        after_blank = not line.strip()
    yield speaker, "".join(lines)


def pack(block: str) -> Iterator[str]:
    passage = ""
    for piece in pieces(block):
        if passage and count_tokens(passage + piece) > MAX_TOKENS:
            yield passage
            passage = ""
        passage += piece
    yield passage


def pieces(text: str, level: int = 0) -> Iterator[str]:
    """Slices that each fit a passage, cut as coarsely as will do."""
    if count_tokens(text) <= MAX_TOKENS:
        yield text
        return
    start = 0
    for end in [*(match.end() for match in FINER_CUTS[level].finditer(text)), len(text)]:
        yield from pieces(text[start:end], level + 1)
        start = end
