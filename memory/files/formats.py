"""The formats that can be read, and which of them a file is in."""

import json
import re
from collections.abc import Callable, Iterator

from memory.files.readers import calendars, documents, html_pages, json_rows, pdf_pages, table_rows, workbooks
from memory.files.readers.exports import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    discord,
    google_chat,
    mail,
    mem0,
    messenger,
    open_webui,
    slack,
    subtitles,
    telegram,
    whatsapp,
    zoom,
)
from memory.files.readers.json_stream import keys_in
from memory.files.records import Row
from memory.files.source import Source
from memory.files.unreadable import refuse_other_program, refuse_other_text

# Each is recognised by the keys at the start of its file.
JSON_EXPORTS = {
    "chatgpt": chatgpt,
    "claude": claude_ai,
    "claude-code": claude_code,
    "codex": codex,
    "slack": slack,
    "telegram": telegram,
    "discord": discord,
    "messenger": messenger,
    "google-chat": google_chat,
    "open-webui": open_webui,
    "mem0": mem0,
}
TEXT_EXPORTS = {
    "vtt": subtitles.is_vtt,
    "srt": subtitles.is_srt,
    "mbox": mail.is_mailbox,
    "eml": mail.is_message,
    "ics": calendars.is_calendar,
    "html": html_pages.is_page,
    "whatsapp": whatsapp.recognises,
    "zoom": zoom.recognises,
}
READERS: dict[str, Callable[[Source], Iterator[Row]]] = {
    "text": documents.plain,
    "json": json_rows.json_file,
    "jsonl": json_rows.json_lines,
    "csv": table_rows.table,
    "xlsx": workbooks.workbook,
    "pdf": pdf_pages.pdf,
    **dict.fromkeys(["docx", "pptx", "epub"], documents.converted),
    "ics": calendars.read,
    "html": html_pages.page,
    **{name: module.read for name, module in JSON_EXPORTS.items()},
    "whatsapp": whatsapp.read,
    "zoom": zoom.read,
    "eml": mail.read_message,
    "mbox": mail.read_mailbox,
    "vtt": subtitles.read,
    "srt": subtitles.read,
}
SUFFIXES = {
    **dict.fromkeys([".txt", ".text", ".md", ".markdown", ".rst"], "text"),
    **{f".{name}": name for name in ("json", "jsonl", "csv", "xlsx", "pdf", "docx", "pptx", "epub", "html")},
    **{f".{name}": name for name in ("ics", "eml", "mbox", "vtt", "srt")},
    **{".ndjson": "jsonl", ".tsv": "csv", ".htm": "html", ".xlsm": "xlsx"},
}
# Those whose keys or columns `--field` can name.
WITH_ROWS = ("json", "jsonl", "csv", "xlsx")


def format_of(source: Source) -> str:
    refuse_other_program(source)
    named = SUFFIXES.get(source.suffix)
    if named not in (None, "text", "json", "jsonl"):
        return str(named)
    if named is None and source.starts_with(b"%PDF-"):
        return "pdf"
    is_json = re.match(r'\s*(\[\s*)?\{\s*("|$)', source.head)
    if (not is_json and named is None) or (named == "text" and not (is_json and json_export_of(source))):
        if not (export := next((name for name, knows in TEXT_EXPORTS.items() if knows(source)), None)):
            refuse_other_text(source)
        return export or "text"
    return json_export_of(source) or named or json_or_lines(source)


def json_export_of(source: Source) -> str | None:
    keys = set() if source.fields else keys_in(source.head)  # Naming fields asks for plain rows.
    return next((name for name, module in JSON_EXPORTS.items() if module.recognises(keys)), None)


def json_or_lines(source: Source) -> str:
    try:
        json.loads(next(line for line in source.lines() if line.strip()))
    except (ValueError, RecursionError):
        return "json"
    return "jsonl"
