"""The text of a PDF, in reading order, in paragraphs under their headings."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from threading import Lock
from typing import Any

from memory.files.records import Row
from memory.files.source import MAX_CHARACTERS, Source, needs_files_extra
from memory.text.chunking import MAX_HEADING
from memory.text.sentences import ends_in_stop

LINE = re.compile(r"[^\r\n]*\S[^\r\n]*")
PAGE_NUMBER = re.compile(r"(?i)(?:page |- )?(\d+)(?: ?(?:of|/) ?\d+| -)?")
# What PDFium writes for a hyphen at the end of a line, which it has already joined to the next.
SOFT_HYPHENS = re.compile("[\x02\ufffe\xad]")
# A step between two lines is a gap between paragraphs at this many times the usual one, or the size of the type.
GAP_IN_STEPS, GAP_IN_SIZES = 1.3, 1.7
HEADING_SIZE = 1.15  # Times that of the body.
FEWEST_RUNNING_HEADS = 3
PDFIUM = Lock()  # It is not thread-safe, and the web server has threads.


@dataclass(frozen=True)
class Line:
    """`start` and `end` are the heights of its first and last letter, which differ after a hyphen."""

    text: str
    start: float
    end: float
    size: int


def pdf(source: Source) -> Iterator[Row]:
    source.require_small("Split it.")
    with needs_files_extra(source, "PDF"), PDFIUM:
        pages = without_margins(list(pages_in(source.stream.read())))
    if not any(pages):
        raise source.error("The PDF holds no text. If it is a scan, run OCR on it first.")
    levels, text = heading_levels(pages), ""
    for lines in filter(None, pages):
        words = page_text(lines, levels)
        text += (" " if words[0].islower() and not ends_in_stop(text[-9:]) else "\n\n") + words
    yield "", {"content": SOFT_HYPHENS.sub("", text).strip()}


def pages_in(data: bytes) -> Iterator[list[Line]]:
    import pypdfium2

    characters = 0
    with closing(pypdfium2.PdfDocument(data)) as document:
        for page in document:
            with closing(page):
                text = page.get_textpage()
                if (characters := characters + text.count_chars()) > MAX_CHARACTERS:
                    raise ValueError(f"it has over {MAX_CHARACTERS:,} characters")
                yield list(lines_on(text))


def lines_on(page: Any) -> Iterator[Line]:
    last = page.count_chars() - 1
    for line in LINE.finditer(page.get_text_range()):
        ends = (line.end() - len(line[0].lstrip()), line.start() + len(line[0].rstrip()) - 1)
        # A box is (left, bottom, right, top).
        first, final = (page.get_charbox(min(at, last), loose=True) for at in ends)
        size = min(first[3] - first[1], final[3] - final[1])
        yield Line(" ".join(line[0].split()), first[1], final[1], round(size))


def without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Less the page numbers, and all but the first of a line that most pages have at their top or bottom."""

    def margins(lines: list[Line]) -> set[Line]:
        return {pick(lines, key=lambda line: line.start) for pick in (min, max)} if len(lines) > 1 else set()

    repeats = Counter(line.text for lines in pages for line in margins(lines))
    seen, kept = set(), []
    for number, lines in enumerate(pages, 1):
        left_out = set()
        for line in margins(lines):
            running = repeats[line.text] >= max(FEWEST_RUNNING_HEADS, len(pages) / 2) and line.text in seen
            counted = PAGE_NUMBER.fullmatch(line.text)
            if running or (counted and int(counted[1][:9]) <= number):
                left_out.add(line)
            seen.add(line.text)
        kept.append([line for line in lines if line not in left_out])
    return kept


def heading_levels(pages: list[list[Line]]) -> dict[int, int]:
    """For each size of type that is larger than the body's, its rank."""
    letters = Counter[int]()
    for line in (line for lines in pages for line in lines):
        letters[line.size] += len(line.text)
    [(body, _)] = letters.most_common(1)
    larger = sorted((size for size in letters if size > HEADING_SIZE * body), reverse=True)
    return {size: min(rank, 6) for rank, size in enumerate(larger, 1)}


def page_text(lines: list[Line], levels: dict[int, int]) -> str:
    steps = [above.end - line.start for above, line in pairwise(lines)]
    usual = statistics.median_low([step for step in steps if step > 0] or [0])
    paragraphs = [(lines[0].text, levels.get(lines[0].size))]
    for (above, line), step in zip(pairwise(lines), steps, strict=True):
        sparse = usual > 2.5 * above.size or len(steps) < 3
        gap = step > (GAP_IN_SIZES * above.size if sparse else GAP_IN_STEPS * usual)
        lower = line.text[0].islower()
        runs_on = not ends_in_stop(above.text) and (
            lower or above.text[-1].islower() or above.text[-1] == ","
        )
        new_column = step < 0 and not runs_on
        text, level = paragraphs[-1]
        if (gap and not (runs_on and lower)) or new_column or levels.get(line.size) != level:
            paragraphs.append((line.text, levels.get(line.size)))
        else:
            paragraphs[-1] = text + (" " if runs_on or level else "\n") + line.text, level
    return "\n\n".join(
        f"{'#' * level} {text}" if level and is_heading(text) else text for text, level in paragraphs
    )


def is_heading(text: str) -> bool:
    return len(text) < MAX_HEADING / 2 and not text.endswith((".", ",")) and any(map(str.isalpha, text))
