"""Formats that are not read. As plain text they would lose their speakers and dates, or give facts of markup."""

import re
from calendar import day_name
from itertools import pairwise

from memory.conversations.dialogue import is_name, label_of
from memory.files.readers.chat_lines import opening_messages
from memory.files.source import Source

OTHER_PROGRAMS = {
    **dict.fromkeys([".xls", ".ods", ".numbers"], "XLSX or CSV"),
    **dict.fromkeys([".doc", ".odt", ".pages"], "DOCX or PDF"),
    **dict.fromkeys([".ppt", ".odp", ".key"], "PPTX or PDF"),
    **dict.fromkeys([".msg", ".pst"], "EML or MBOX"),
}
AS_ROWS = "CSV or JSON with a speaker, a timestamp and a content"
# How a text starts, the name of its format, and what to save it as.
OPENINGS = [
    (r"\{\\rtf", "RTF", "DOCX, PDF or text"),
    (r"(?i:BEGIN:VCARD)", "a vCard", "CSV"),
    (r"(?s:<\?xml.{0,500}<en-export)", "Evernote's ENEX", "HTML"),
    (r"<\?xml|<(?:opml|rss|svg)\b|<[\w:]+\s+xmlns", "XML", "JSON, CSV or HTML"),
    (r"(?:%.*\n+)*\\documentclass", "LaTeX", "PDF"),
    (r"%!PS", "PostScript", "PDF"),
    (r"\[Script Info\]", "SubStation Alpha", "SRT or VTT"),
    (r"\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+\n", "SBV or SubViewer", "SRT or VTT"),
    (r"={20,}\nGuild: ", "DiscordChatExporter's text", "JSON"),
    (r"\[LINE\] ", "a LINE chat", AS_ROWS),
    (r".{0,100}\n(?:Date Saved|저장한 날짜) : ", "a KakaoTalk chat", AS_ROWS),
]
MARKUP_SUFFIXES = {".xml": "XML", ".tex": "LaTeX"}
DAY = r"(?:\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}|\w{3,9} \d\d?, \d{4}|\d\d? \w{3,9} \d{4})"
CLOCK, NAME = r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?", r"[^\W\d][\w.'’ -]{0,40}?"
# "Ines Brandt  9:05 AM", "Ines, [14.03.2025 09:05]", "[14-Mar-25 09:05] Ines" and "Mar 14, 2025 9:05 - Ines: ...".
CHAT_HEADER = re.compile(
    rf"(?P<before>{NAME})[\s,—(\[-]{{1,9}}(?:{DAY},? (?:at )?)?{CLOCK}[)\]]?$"
    rf"|\[?{DAY},? (?:at )?{CLOCK}\]?[\s,:|-]{{1,4}}(?P<after>{NAME})(?: ?:|\t|$)"
)


def refuse_other_program(source: Source) -> None:
    if source.suffix in OTHER_PROGRAMS and source.starts_with(b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"!BDN"):
        raise source.error(
            f"A {source.suffix} file cannot be read. Save it as {OTHER_PROGRAMS[source.suffix]}."
        )


def refuse_other_text(source: Source) -> None:
    found = [(name, advice) for opening, name, advice in OPENINGS if re.match(opening, source.head.lstrip())]
    if source.suffix in MARKUP_SUFFIXES:
        found.append((MARKUP_SUFFIXES[source.suffix], "text"))
    if header := unknown_chat_header(source):
        found.append((f"a chat with headers such as {header!r}", AS_ROWS))
    for name, advice in found:
        raise source.error(
            f"This is {name}, which cannot be read. Save it as {advice}, "
            "or pass --format text to store it as it stands."
        )


def unknown_chat_header(source: Source) -> str:
    """One of the lines that give a name and a time, if people take turns under them."""
    found = [header for _, header, words in opening_messages(source, CHAT_HEADER.match) if words.strip()]
    names = [header["before"] or header["after"] for header in found]
    people = [name for name in names if is_name(name) and not name.isupper() and name not in day_name]
    changes = sum(one != other for one, other in pairwise(people))
    # The cutter reads "2025-03-14 09:05 Ines: ..." itself.
    is_read = any((label := label_of(header.string)) and label.time for header in found)
    return found[0][0] if changes >= len(set(people)) > 1 and not is_read else ""
