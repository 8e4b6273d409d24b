"""Files that are one text: plain text, Markdown notes and Word documents."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any
from zipfile import ZipFile

import yaml

from memory.errors import InvalidInput
from memory.files.dates import read_date
from memory.files.records import Record, Row
from memory.files.source import MAX_CHARACTERS, MAX_WHOLE_BYTES, Source, needs_files_extra
from memory.text.chunking import FRONT_MATTER, MAX_HEADING

MAX_UNPACKED_BYTES = 4 * MAX_WHOLE_BYTES
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
NOTE_SUFFIXES = (".md", ".markdown")
DATE_KEYS = ("date", "created", "created_at", "timestamp", "published", "pubdate")
DAY_IN_NAME = re.compile(r"\d{4}-\d\d-\d\d")
NOTION_ID = re.compile(r" [0-9a-f]{32}$")
NO_SUBJECT = re.compile(r"(?i)(?:readme|index|notes?|untitled|document|file|text|[a-z])?[\d\W]*")


def plain(source: Source) -> Iterator[Row]:
    text = io.StringIO()
    for line in source.lines():
        text.write(COLOUR_CODE.sub("", line).rstrip() + "\n")
        if text.tell() > MAX_CHARACTERS:
            raise source.error(f"The text has over {MAX_CHARACTERS:,} characters. Split the file.")
    if content := text.getvalue().strip():
        yield "", {"content": content} | about_note(content, source)


def about_note(content: str, source: Source) -> Record:
    """The title, date, tags and metadata that a note's front matter and file name give."""
    front = FRONT_MATTER.match(content)
    properties = properties_in(front[0], source) if front else {}
    name = PurePath(source.name).stem if source.suffix in NOTE_SUFFIXES else ""
    tags = properties.pop("tags", None) or properties.pop("tag", None) or []
    tags = tags if isinstance(tags, list) else re.split(r"," if "," in tags else r"\s+", tags)
    about: Record = {"tags": [bare for tag in tags if (bare := tag.strip().removeprefix("#"))]}
    written = [properties[key] for key in DATE_KEYS if properties.get(key)] or DAY_IN_NAME.findall(name)
    if written:
        try:
            about["timestamp"] = read_date(written[0], source.date_order)
        except InvalidInput as error:
            source.note(f"Its date is not used. {error}")
    title = properties.get("title") or subject_of(name)
    if (
        isinstance(title, str)
        and title
        and not content[front.end() if front else 0 :].lstrip().startswith("# ")
    ):
        about["title"] = title[:MAX_HEADING]
    return about | {
        "metadata": {key: v if isinstance(v, str) else ", ".join(v) for key, v in properties.items()}
    }


def properties_in(front_matter: str, source: Source) -> dict[str, Any]:
    """Those that are a word or a list of words. The rest stay in the document's text alone."""
    with suppress(yaml.YAMLError, RecursionError):
        # BaseLoader builds only strings, lists and dicts, so the tag `no` does not become False.
        if isinstance(found := next(yaml.load_all(front_matter, yaml.BaseLoader)), dict):
            return {
                str(key).lower(): value
                for key, value in found.items()
                if isinstance(value, str)
                or (isinstance(value, list) and all(isinstance(v, str) for v in value))
            }
    source.note("Its front matter is not valid YAML, so it gives no date and no tags.")
    return {}


def subject_of(name: str) -> str:
    name = DAY_IN_NAME.sub("", NOTION_ID.sub("", name)).strip(" -_")
    words = name if " " in name else re.sub(r"_|(?<=[^\W\d])-(?=[^\W\d])", " ", name)
    return "" if NO_SUBJECT.fullmatch(words) else words


def word_document(source: Source) -> Iterator[Row]:
    with needs_files_extra(source, "DOCX"):
        from markitdown import StreamInfo, converters

        require_small_package(source)
        # One converter is named: MarkItDown's own dispatch would read a broken file as plain text.
        converted = converters.DocxConverter().convert(io.BytesIO(source.stream.read()), StreamInfo())
    if content := converted.markdown.strip():
        yield "", {"content": content}


def require_small_package(source: Source) -> None:
    """DOCX and XLSX files are zips."""
    source.require_small("Split it.")
    if sum(entry.file_size for entry in ZipFile(source.stream).filelist) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB")
    source.stream.seek(0)
