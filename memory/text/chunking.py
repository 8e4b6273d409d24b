"""Cutting text into chunks that join up again, exactly, into the text.

Cuts fall at paragraphs, so an edit in one leaves the others unchanged. Only a paragraph that is too long is cut
further: a table at its rows, and other text at sentences, then at words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memory.text.sentences import PASSAGE_BREAK
from memory.text.words import count_tokens

MAX_TOKENS = 180  # With room to spare in the 256 that the default embedder reads.
MAX_HEADING = 160
HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
# YAML between dashes, or TOML between plus signs.
FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(?=[\w -]{1,40}[:=])((?:.*\n){1,200}?)\1[ \t]*(?:\r?\n|$)")
UNDERLINE = re.compile(r"={3,}|-{3,}")
RULE = re.compile(r"[-=*_ ]{3,}")
TABLE_HEADER = re.compile(r"^[^|\n]*\|.*\n[ \t]*+\|?[ \t]*:?-+:?[ \t]*\|[-:| \t]*\r?\n", re.MULTILINE)
FINER_CUTS = (PASSAGE_BREAK, re.compile(r"\s+"), re.compile(r".{1,20}", re.DOTALL))


@dataclass(frozen=True)
class Chunk:
    text: str  # The slice.
    words: str  # The slice without its heading lines, and with the header of the table that it continues.
    heading: str  # The headings that it stands under, outermost first.


def chunk(text: str, title: str = "") -> list[Chunk]:
    """Blank text has no chunks."""
    chunks: list[Chunk] = []
    lead = ""
    for above, body, heading in blocks(text, title):
        lead += above
        for piece, header in parts(body):
            if piece.strip():
                chunks.append(Chunk(lead + piece, (header + piece).strip(), heading))
                lead = ""
            else:
                lead += piece
    if lead.strip() and not (chunks and RULE.fullmatch(lead.strip())):  # Headings with nothing under them.
        chunks.append(Chunk(lead, lead.strip(), ""))
    elif chunks:
        chunks[-1] = Chunk(chunks[-1].text + lead, chunks[-1].words, chunks[-1].heading)
    return chunks


def blocks(text: str, title: str) -> Iterator[tuple[str, str, str]]:
    """For each paragraph: the heading lines just above it, the paragraph, and the headings that hold for it."""
    headings = {0: title} if title else {}
    above: list[str] = []
    body: list[str] = []
    after_blank = fenced = False
    unused_level = 0  # Of the last heading, until some text has stood under it.
    lines = text.splitlines(keepends=True)
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        level, name = (0, "") if fenced else heading_of(line, following if after_blank or not body else "")
        if body and (level or (after_blank and line.strip())):
            yield "".join(above), "".join(body), path(headings)
            above, body = [], []
        if level:
            if level <= unused_level:  # Or the words of an empty section's heading would be in no chunk.
                yield "", "".join(above), path({n: kept for n, kept in headings.items() if n < level})
                above = []
            headings = {n: kept for n, kept in headings.items() if n < level} | {level: name}
            unused_level = level
        if level or not (body or (line.strip() and not RULE.fullmatch(line.strip()))):
            above.append(line)
        else:
            body.append(line)
            unused_level = 0
        fenced ^= line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2
        after_blank = not line.strip()
    yield "".join(above), "".join(body), path(headings)


def heading_of(line: str, following: str) -> tuple[int, str]:
    """The level and the words of a Markdown heading; level 0 for any other line."""
    if len(line) > MAX_HEADING:
        return 0, ""
    if match := HEADING.match(line):
        return len(match[1]), re.sub(r"\s+#+$", "", match[2].strip()).strip("*:")
    if line[:1].isalnum() and UNDERLINE.fullmatch(following.strip()) and not line.rstrip().endswith("."):
        return 1 if following.lstrip().startswith("=") else 2, line.strip()
    return 0, ""


def path(headings: dict[int, str]) -> str:
    names = list(dict.fromkeys(name for name in headings.values() if name))
    return " > ".join(names)


def parts(block: str) -> Iterator[tuple[str, str]]:
    """Slices that each fit a passage. One that continues a table comes with the table's header."""
    table = TABLE_HEADER.search(block[:4000]) if "|" in block and count_tokens(block) > MAX_TOKENS else None
    if not table:
        yield from ((piece, "") for piece in pack(pieces(block), MAX_TOKENS))
        return
    header = table[0].partition("\n")[0] + "\n"
    first, *rows = block[table.end() :].splitlines(keepends=True) or [""]
    slices = (piece for row in (block[: table.end()] + first, *rows) for piece in whole_or_pieces(row))
    for number, piece in enumerate(pack(slices, max(MAX_TOKENS - count_tokens(header), MAX_TOKENS // 2))):
        yield piece, header if number and "|" in piece and header not in piece else ""


def whole_or_pieces(row: str) -> Iterator[str]:
    return iter([row]) if count_tokens(row) <= 2 * MAX_TOKENS else pieces(row)


def pack(slices: Iterator[str], limit: int) -> Iterator[str]:
    passage = ""
    for piece in slices:
        if passage and count_tokens(passage + piece) > limit:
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
