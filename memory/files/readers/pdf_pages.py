"""The text of a PDF, in reading order and in paragraphs."""

import re
import statistics
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from threading import Lock
from typing import Any

from memory.files.records import Row
from memory.files.source import MAX_CHARACTERS, Source, needs_files_extra

LINE = re.compile(r"[^\r\n]*\S[^\r\n]*")
SENTENCE_ENDS = re.compile(r"[.!?:。！？][\"'”’)]*$")
# What PDFium writes for a hyphen at the end of a line, which it has already joined to the next.
SOFT_HYPHENS = re.compile("[\x02\ufffe\xad]")
# A step between two lines that is this many times the size of their type is a gap between paragraphs.
PARAGRAPH_STEP = 1.7
PDFIUM = Lock()  # It is not thread-safe, and the web server has threads.


def pdf(source: Source) -> Iterator[Row]:
    source.require_small("Split it.")
    with needs_files_extra(source, "PDF"), PDFIUM:
        import pypdfium2

        text = ""
        with closing(pypdfium2.PdfDocument(source.stream.read())) as document:
            for page in document:
                with closing(page):
                    words = page_text(page.get_textpage())
                text += (
                    " " if words[:1].islower() and not SENTENCE_ENDS.search(text[-9:]) else "\n\n"
                ) + words
                if len(text) > MAX_CHARACTERS:
                    raise ValueError(f"it has over {MAX_CHARACTERS:,} characters")
    if not text.strip():
        raise source.error("The PDF holds no text. If it is a scan, run OCR on it first.")
    yield "", {"content": text.strip()}


def page_text(page: Any) -> str:
    last = page.count_chars() - 1
    lines = [
        (
            " ".join(line[0].split()),
            *(page.get_charbox(min(at, last), loose=True) for at in (line.start(), line.end() - 1)),
        )
        for line in LINE.finditer(page.get_text_range())
    ]
    if not lines:
        return ""
    # A box is (left, bottom, right, top).
    steps = [end[1] - start[1] for (_, _, end), (_, start, _) in pairwise(lines)]
    usual = statistics.median_low([step for step in steps if step > 0] or [0])
    text = lines[0][0]
    for ((above, _, end), (line, _, _)), step in zip(pairwise(lines), steps, strict=True):
        size = end[3] - end[1]
        gap = step > (PARAGRAPH_STEP * size if usual > 2.5 * size or len(steps) < 3 else 1.3 * usual)
        runs_on = not SENTENCE_ENDS.search(above) and (
            line[0].islower() or above[-1].islower() or above[-1] == ","
        )
        if (gap and not (runs_on and line[0].islower())) or (
            step < 0 and not runs_on
        ):  # Upwards is a new column.
            text += "\n\n" + line
        else:
            text += (" " if runs_on else "\n") + line
    return SOFT_HYPHENS.sub("", text)
