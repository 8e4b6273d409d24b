"""Files that are one text: plain text, Markdown notes, Word documents, slides and books."""

import io
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any
from zipfile import ZipFile

import yaml

from memory.conversations.dialogue import turn_labels
from memory.errors import InvalidInput
from memory.files.dates import read_date
from memory.files.records import Record, Row
from memory.files.source import MAX_CHARACTERS, MAX_WHOLE_BYTES, Source, needs_files_extra
from memory.inputs.values import parse_text
from memory.text.chunking import FRONT_MATTER, MAX_HEADING
from memory.text.words import keywords

MAX_UNPACKED_BYTES = 4 * MAX_WHOLE_BYTES
MAX_FRONT_MATTER = 20_000  # YAML's aliases and TOML's dotted keys take quadratic time.
NOTE_SUFFIXES = (".md", ".markdown")
DATE_KEYS = ("date", "created", "created_at", "timestamp", "published", "pubdate")
DAY_IN_NAME = re.compile(r"\d{4}-\d\d-\d\d")
NOTION_ID = re.compile(r" [0-9a-f]{32}$")
NOTION_PROPERTIES = re.compile(r"# .*\n\n((?:[^:\n]{1,40}: .*\n?)+)")
NOTION_DATE = re.compile(r"^(?:Date|Created|Created time): (.*)", re.MULTILINE | re.IGNORECASE)
# What converters write for pictures, slide numbers and call-outs, and links to other files of the same export.
NOT_TEXT = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|<!-- Slide number: \d+ -->|</?aside>")
INNER_LINK = re.compile(r"\[([^\[\]]*)\]\((?!\w+:)[^()\s]*\)")
BOOK_PROPERTIES = re.compile(r"\A(?:\*\*\w+:\*\* .*\n)+")
NO_SUBJECT = re.compile(r"(?i)(?:readme|index|notes?|untitled|document|file|text|[a-z])?[\d\W]*")


def plain(source: Source) -> Iterator[Row]:
    content = text_of(source)
    if content := without_markup(content) if is_notion_page(source) else content:
        yield "", {"content": content} | about_note(content, source)


def is_notion_page(source: Source) -> bool:
    return bool(NOTION_ID.search(PurePath(source.name).stem))


def without_markup(markdown: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", INNER_LINK.sub(r"\1", NOT_TEXT.sub("", markdown))).strip()


def text_of(source: Source) -> str:
    text = io.StringIO()
    for line in source.lines():
        text.write(line.rstrip() + "\n")
        if text.tell() > MAX_CHARACTERS:
            raise source.error(f"The text has over {MAX_CHARACTERS:,} characters. Split the file.")
    return text.getvalue().strip()


def about_note(content: str, source: Source) -> Record:
    """The title, date, tags and metadata that a note's front matter and file name give."""
    front = FRONT_MATTER.match(content)
    properties = properties_in(front, source) if front else {}
    name = note_name(source, content)
    tags = properties.pop("tags", None) or properties.pop("tag", None) or []
    tags = tags if isinstance(tags, list) else re.split(r"," if "," in tags else r"\s+", tags)
    about: Record = {"tags": [bare for tag in tags if (bare := tag.strip().removeprefix("#"))]}
    written = [properties[key] for key in DATE_KEYS if properties.get(key)] or DAY_IN_NAME.findall(name)
    if is_notion_page(source) and (listed := NOTION_PROPERTIES.match(content)):
        written = NOTION_DATE.findall(listed[1]) or written
    if written:
        try:
            about["timestamp"] = read_date(written[0], source.date_order)
        except InvalidInput as error:
            source.note(f"Its date is not used. {error}")
    title = properties.get("title") or subject_of(name)
    if isinstance(title, str) and adds_to(title, content[front.end() if front else 0 :].lstrip()):
        about["title"] = title[:MAX_HEADING]
    metadata = {
        key: value if isinstance(value, str) else ", ".join(value) for key, value in properties.items()
    }
    return about | {"metadata": metadata}


def note_name(source: Source, content: str) -> str:
    """Any Markdown file is a note. Other text is one if it is named like one ("Noor Haddix.txt"), and no dialogue."""
    name = PurePath(source.name).stem
    is_titled = source.suffix == ".txt" and " " in name and name[0].isupper()
    return name if source.suffix in NOTE_SUFFIXES or (is_titled and not turn_labels(content)) else ""


def adds_to(title: str, body: str) -> bool:
    """Above a heading of the first level, a title in lower case is taken for that heading's short form."""
    if not body.startswith("# "):
        return bool(title)
    return title != title.lower() and not set(keywords(title)) <= set(keywords(body.partition("\n")[0]))


def properties_in(front: re.Match[str], source: Source) -> dict[str, Any]:
    """Those that are a word or a list of words. The rest stay in the document's text alone."""
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        text = parse_text(front[2], "Front matter", limit=MAX_FRONT_MATTER)
        # BaseLoader builds only strings, lists and dicts, so the tag `no` does not become False.
        found = yaml.load(text, yaml.BaseLoader) if front[1] == "---" else tomllib.loads(text)
        if isinstance(found, dict):
            return {
                str(key).lower(): value if isinstance(value, list) else str(value)
                for key, value in found.items()
                if not isinstance(value, dict | list)
                or (isinstance(value, list) and all(isinstance(word, str) for word in value))
            }
    source.note("Its front matter cannot be read, so it gives no date and no tags.")
    return {}


def subject_of(name: str) -> str:
    name = DAY_IN_NAME.sub("", NOTION_ID.sub("", name)).strip(" -_")
    words = name if " " in name else re.sub(r"_|(?<=[^\W\d])-(?=[^\W\d])", " ", name)
    return "" if NO_SUBJECT.fullmatch(words) else words


def converted(source: Source) -> Iterator[Row]:
    """DOCX, PPTX and EPUB."""
    kind = str(source.format)
    with needs_files_extra(source, kind.upper()):
        from markitdown import StreamInfo, converters

        require_small_package(source)
        if not {"META-INF/rights.xml", "META-INF/sinf.xml"}.isdisjoint(ZipFile(source.stream).namelist()):
            raise ValueError("it is protected by DRM")
        source.stream.seek(0)
        # One converter is named: MarkItDown's own dispatch would read a broken file as plain text.
        converter = getattr(converters, f"{kind.capitalize()}Converter")()
        result = converter.convert(io.BytesIO(source.stream.read()), StreamInfo())
    content = result.markdown.strip()
    if kind != "docx":
        content = without_markup(BOOK_PROPERTIES.sub("", content))
    if content:
        yield "", {"content": content, "title": (result.title or "")[:MAX_HEADING] if kind == "epub" else ""}


def require_small_package(source: Source) -> None:
    """Office files and books are zips."""
    source.require_small("Split it.")
    if sum(entry.file_size for entry in ZipFile(source.stream).filelist) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB")
    source.stream.seek(0)
