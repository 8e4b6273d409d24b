"""Files that are one text: plain, Markdown, and what MarkItDown converts."""

import io
import logging
from collections.abc import Iterator
from zipfile import ZipFile

from memory.files.records import Row
from memory.files.source import MAX_CHARACTERS, MAX_WHOLE_BYTES, Source

CONVERTERS = {"pdf": "PdfConverter", "docx": "DocxConverter", "html": "HtmlConverter"}
MAX_UNPACKED_BYTES = 4 * MAX_WHOLE_BYTES

logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def plain(source: Source) -> Iterator[Row]:
    text = io.StringIO()
    for line in source.lines():
        text.write(line.rstrip() + "\n")
        if text.tell() > MAX_CHARACTERS:
            raise source.error(f"The text has over {MAX_CHARACTERS:,} characters. Split the file.")
    if content := text.getvalue().strip():
        yield "", {"content": content}


def converted(source: Source) -> Iterator[Row]:
    kind = str(source.format)
    try:
        from markitdown import StreamInfo, converters
    except ImportError:
        raise source.error(f"Reading {kind.upper()} needs django-hindsight's `files` extra.") from None
    source.require_small("Split it.")
    data = "".join(source.lines()).encode() if kind == "html" else source.stream.read()
    try:
        if (
            kind == "docx"
            and sum(f.file_size for f in ZipFile(io.BytesIO(data)).filelist) > MAX_UNPACKED_BYTES
        ):
            raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB")
        # One converter is named: MarkItDown's own dispatch would read a broken file as plain text.
        converter = getattr(converters, CONVERTERS[kind])()
        content = converter.convert(io.BytesIO(data), StreamInfo(charset="utf-8")).markdown.strip()
    except Exception as error:  # each parser behind the converter has errors of its own
        raise source.error(
            f"This cannot be read as {kind.upper()} ({str(error) or type(error).__name__})."
        ) from None
    if content:
        yield "", {"content": content}
    elif kind == "pdf":
        raise source.error("The PDF holds no text. If it is a scan, run OCR on it first.")
