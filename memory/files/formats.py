"""The formats that can be read, and which of them a file is in."""

import json
import re
from collections.abc import Callable, Iterator

from memory.files.readers import documents, html_pages, json_rows, pdf_pages, table_rows, workbooks
from memory.files.readers.exports import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    discord,
    mail,
    mem0,
    slack,
    subtitles,
    telegram,
    whatsapp,
)
from memory.files.readers.json_stream import keys_in
from memory.files.records import Row
from memory.files.source import Source

# Each is recognised by the keys at the start of its file.
JSON_EXPORTS = {
    "chatgpt": chatgpt,
    "claude": claude_ai,
    "claude-code": claude_code,
    "codex": codex,
    "slack": slack,
    "telegram": telegram,
    "discord": discord,
    "mem0": mem0,
}
TEXT_EXPORTS = {
    "vtt": subtitles.is_vtt,
    "srt": subtitles.is_srt,
    "mbox": mail.is_mailbox,
    "eml": mail.is_message,
    "whatsapp": whatsapp.recognises,
}
READERS: dict[str, Callable[[Source], Iterator[Row]]] = {
    "text": documents.plain,
    "json": json_rows.json_file,
    "jsonl": json_rows.json_lines,
    "csv": table_rows.table,
    "xlsx": workbooks.workbook,
    "pdf": pdf_pages.pdf,
    "docx": documents.word_document,
    "html": html_pages.page,
    **{name: module.read for name, module in JSON_EXPORTS.items()},
    "whatsapp": whatsapp.read,
    "eml": mail.read_message,
    "mbox": mail.read_mailbox,
    "vtt": subtitles.read,
    "srt": subtitles.read,
}
SUFFIXES = {
    **dict.fromkeys([".txt", ".text", ".md", ".markdown", ".rst"], "text"),
    **{
        f".{name}": name
        for name in ("json", "jsonl", "csv", "xlsx", "pdf", "docx", "html", "eml", "mbox", "vtt", "srt")
    },
    **{".ndjson": "jsonl", ".tsv": "csv", ".htm": "html", ".xlsm": "xlsx"},
}
# Those whose keys or columns `--field` can name.
WITH_ROWS = ("json", "jsonl", "csv", "xlsx")
OTHER_PROGRAMS = {
    **dict.fromkeys([".xls", ".ods", ".numbers"], "XLSX or CSV"),
    **dict.fromkeys([".doc", ".odt", ".pages"], "DOCX or PDF"),
    **dict.fromkeys([".ppt", ".pptx", ".odp"], "PDF"),
    **dict.fromkeys([".msg", ".pst"], "EML or MBOX"),
}


def format_of(source: Source) -> str:
    if source.suffix in OTHER_PROGRAMS and source.starts_with(b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"!BDN"):
        raise source.error(
            f"A {source.suffix} file cannot be read. Save it as {OTHER_PROGRAMS[source.suffix]}."
        )
    named = SUFFIXES.get(source.suffix)
    if named not in (None, "text", "json", "jsonl"):
        return str(named)
    if named is None and source.starts_with(b"%PDF-"):
        return "pdf"
    if named == "text" or (named is None and not re.match(r'\s*(\[\s*)?\{\s*("|$)', source.head)):
        return next((name for name, recognises in TEXT_EXPORTS.items() if recognises(source)), "text")
    keys = set() if source.fields else keys_in(source.head)  # Naming fields asks for plain rows.
    export = next((name for name, module in JSON_EXPORTS.items() if module.recognises(keys)), None)
    return export or named or json_or_lines(source)


def json_or_lines(source: Source) -> str:
    try:
        json.loads(next(line for line in source.lines() if line.strip()))
    except (ValueError, RecursionError):
        return "json"
    return "jsonl"
