"""The formats that can be read, and which of them a file is in."""

import json
import re
from collections.abc import Callable, Iterator

from memory.files.readers import calendars, documents, html_pages, json_rows, pdf_pages, table_rows, workbooks
from memory.files.readers.exports import (
    agents,
    assistants,
    mail,
    mem0,
    messengers,
    slack,
    subtitles,
    whatsapp,
    zoom,
)
from memory.files.readers.json_stream import keys_in, reader
from memory.files.records import Row
from memory.files.source import Source
from memory.files.unreadable import refuse_other_program, refuse_other_text


def marked(*marks: str) -> Callable[[set[str]], bool]:
    """A mark lists the dotted paths of keys that the start of the file has. `(a|b)` is either, and `*` any key."""

    def has(path: str, keys: set[str]) -> bool:
        return any(map(re.compile(path.replace(".", r"\.").replace("*", ".*")).fullmatch, keys))

    return lambda keys: any(all(has(path, keys) for path in mark.split()) for mark in marks)


# The first that recognises a file's keys reads it.
JSON_EXPORTS = {
    "chatgpt": marked("mapping.*.parent"),
    "claude": marked("chat_messages"),
    "claude-code": marked(
        "type (parentUuid|leafUuid)", "snapshot.trackedFileBackups", "sessionId type message.role"
    ),
    "codex": marked("type payload.(cli_version|originator|cwd|content.text)", "record_type instructions"),
    "slack": marked(
        "type ts text (user|bot_id|subtype)",
        "messages.type messages.ts messages.text messages.(user|bot_id|subtype)",
    ),
    "telegram": marked(
        "messages.(date_unixtime|from_id|actor_id|text_entities)",
        "chats.list",
        "type id messages.type messages.date messages.from messages.text",
        "about (personal_information|contacts.list)",
    ),
    "discord": marked("guild channel messages", "messages.author.isBot", "channel_id author.username"),
    "messenger": marked(
        "participants messages.sender_name messages.timestamp_ms",
        "participants messages.senderName messages.timestamp",
    ),
    "google-chat": marked("messages.creator.name messages.(created_date|topic_id)"),
    "open-webui": marked("chat.history.messages", "chat.messages chat.models", "history.messages models"),
    "mem0": mem0.recognises,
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
    "chatgpt": reader("conversation", assistants.chatgpt),
    "claude": reader("conversation", assistants.claude),
    "claude-code": agents.claude_code,
    "codex": agents.codex,
    "slack": slack.read,
    "telegram": messengers.read_telegram,
    "discord": reader("message", messengers.discord, "messages.item"),
    "messenger": messengers.read_messenger,
    "google-chat": reader("message", messengers.google_chat, "messages.item"),
    "open-webui": reader("chat", assistants.open_webui),
    "mem0": mem0.read,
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
    return next((name for name, knows in JSON_EXPORTS.items() if knows(keys)), None)


def json_or_lines(source: Source) -> str:
    try:
        json.loads(next(line for line in source.lines() if line.strip()))
    except (ValueError, RecursionError):
        return "json"
    return "jsonl"
