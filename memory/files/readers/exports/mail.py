"""Email, as .eml or .mbox: what each sender wrote, without what they quoted."""

import codecs
import email.policy
import mailbox
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import parseaddr, parsedate_to_datetime
from io import BytesIO
from itertools import count
from typing import Any

import quotequail

from memory.errors import InvalidInput
from memory.files.dates import read_date
from memory.files.readers.html_pages import markdown_of
from memory.files.readers.json_stream import each
from memory.files.records import Record, Row, said
from memory.files.source import Source

HEADER_BLOCK = re.compile(r"(?:(?:[\w-]+:|[ \t]+\S).*\n)+")
MBOX_LINE = re.compile(r"From \S+ .*\d\d:\d\d.*\n[\w-]+:")
FORWARD = re.compile(r"(?:fwd?|wg|tr|rv|enc|转发)\s*[:：]", re.IGNORECASE)
SIGNATURE_RULE = re.compile(r"^--$", re.MULTILINE)
OUTLOOK_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Mail programs name the first, and write the second.
SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}
WROTE = re.compile(r"^[^\d@]*[\d@].*:$|wrote:$|：$")
# Gmail's labels for spam, drafts and the bin, which it exports in the account's language.
UNWANTED_LABELS = re.compile(
    r"(?i)(?:^|,)\s*(?:spam|drafts?|trash|bin|entwürfe|entwurf|papierkorb|brouillons?|corbeille|borrador(?:es)?"
    r"|papelera|rascunhos?|lixeira|bozz[ae]|cestino|concept(?:en)?|prullenbak|спам|черновики?|корзина)\s*(?:,|$)"
)
MIDDLE_OF_LONG_LINE = re.compile(r"(?<=^.{250}).+(?=.{50}$)", re.MULTILINE)
LABEL, MAX_LABELS = re.compile(r"^[-\w *]+:", re.MULTILINE), 300
MAX_HEADER, MAX_HEADERS = 1000, {"to": 4000, "subject": 4000}


class ShortHeaders(email.policy.EmailPolicy):
    """Reads only the start of a header, since Python parses one in quadratic time."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        start = value[: MAX_HEADERS.get(name.lower(), MAX_HEADER)]
        # In an address, Python would leave raw UTF-8 as undecoded bytes.
        return super().header_fetch_parse(
            name, start.encode(errors="surrogateescape").decode(errors="replace")
        )


def is_message(source: Source) -> bool:
    block = HEADER_BLOCK.match(source.head)
    names = set(re.findall(r"^([\w-]+):", block[0].lower(), re.MULTILINE)) if block else set()
    return "from" in names and not names.isdisjoint(
        ["message-id", "mime-version", "received", "content-type"]
    )


def is_mailbox(source: Source) -> bool:
    return bool(MBOX_LINE.match(source.head))


def read_message(source: Source) -> Iterator[Row]:
    source.require_small("Remove its attachments.")
    return each([source.stream.read()], "message", lambda data: turns(data, source))


def read_mailbox(source: Source) -> Iterator[Row]:
    with tempfile.NamedTemporaryFile() as copy:  # `mailbox` opens files only by their path.
        source.stream.seek(0)
        copy.write(source.stream.read(3).removeprefix(codecs.BOM_UTF8))
        shutil.copyfileobj(source.stream, copy)
        copy.flush()
        with closing(mailbox.mbox(copy.name, create=False)) as box:
            if copy.tell() and not len(box):
                raise source.error('No line starts with "From ", as each message of a mailbox does.')
            messages = (re.sub(rb"(?m)^>(>*From )", rb"\1", box.get_bytes(key)) for key in box.iterkeys())
            yield from each(messages, "message", lambda data: turns(data, source))


def turns(data: bytes, source: Source) -> Iterator[Record]:
    if data.startswith(OUTLOOK_SIGNATURE):
        raise InvalidInput("This is Outlook's own MSG format. Save it as EML.")
    message: Any = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8), policy=ShortHeaders())
    if source.format == "mbox" and UNWANTED_LABELS.search(message["x-gmail-labels"] or ""):
        source.note("Spam, drafts and deleted mail are left out.")
        return
    if not message["from"]:
        raise InvalidInput("The message has no From header.")
    parts = list(message.walk())
    if any(part.get_filename() and not part.is_multipart() for part in parts):
        source.note("Attachments are left out. Save those that matter, and retain them as files.")
    name = str(message["message-id"] or "").strip("<> ")
    attached = [part.get_payload(0) for part in parts if part.get_content_type() == "message/rfc822"]
    for one in (message, *attached):
        if one["from"]:
            yield from message_turns(one, source, name and f"mail:{name[:400]}")


def message_turns(message: Any, source: Source, conversation: str) -> Iterator[Record]:
    senders = message["from"].addresses
    speaker = (senders[0].display_name or senders[0].addr_spec) if senders else str(message["from"])
    subject, body = str(message["subject"] or ""), body_of(message, source)
    own, forwarded = own_and_forwarded(body or subject, bool(FORWARD.match(subject)))
    metadata, time = {"from": str(message["from"]), "to": str(message["to"] or "")[:2000]}, sent_at(message)
    about: Record = {"conversation": conversation, "context": subject[:500], "metadata": metadata}
    yield said(own, speaker, time=time, **about)
    if forwarded:
        author, address = parseaddr(forwarded.get("from", ""))
        author = author or (address if "@" in address else forwarded.get("from", ""))
        time = first_sent(forwarded.get("date", ""), time)
        yield said(unquoted(forwarded.get("text", "")), author, time=time, **about)


def sent_at(message: EmailMessage) -> datetime | None:
    """Its Date, or else when the last server received it."""
    for written in (message["date"], str(message["received"]).rpartition(";")[2]):
        with suppress(ValueError):
            time = parsedate_to_datetime(str(written))
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def first_sent(written: str, forwarded_at: datetime | None) -> datetime | None:
    with suppress(InvalidInput):
        time = read_date(written)
        return time if time.tzinfo else time.replace(tzinfo=forwarded_at.tzinfo if forwarded_at else UTC)
    return forwarded_at


def body_of(message: EmailMessage, source: Source) -> str:
    for kind in ("plain", "html"):
        if (part := message.get_body((kind,))) is not None:  # One with no headers counts as false.
            data: Any = part.get_payload(decode=True)
            charset = part.get_content_charset("us-ascii")
            encoding = (
                source.encoding
                if charset in ("us-ascii", "unknown-8bit")
                else SUPERSETS.get(charset, charset)
            )
            try:
                if codecs.lookup(encoding or "utf-8").name == "punycode":  # For host names, and quadratic.
                    raise LookupError
                text = data.decode(
                    encoding or Source(source.name, BytesIO(data)).detect_encoding(), "replace"
                )
            except LookupError:
                raise InvalidInput(f"The message is in the unknown encoding {charset!r}.") from None
            text = text.replace("\r\n", "\n")
            if part.get_param("format") == "flowed":
                text = re.sub(r"(?<!\n--) \n(?!>)", "" if part.get_param("delsp") == "yes" else " ", text)
            if text.strip():
                return text if kind == "plain" else markdown_of(text)
    return ""


def own_and_forwarded(body: str, forwards: bool) -> tuple[str, dict[str, str] | None]:
    """Outlook quotes a reply just as it forwards a message, so only the subject tells them apart."""
    found = unwrapped(body)
    around = "\n\n".join(found.get(part, "") for part in ("text_top", "text_bottom")) if found else ""
    if found and found["type"] == "forward":
        return unquoted(around), found if forwards else None
    if found and found["type"] == "reply" and not re.search("^>", body, re.MULTILINE):
        return unquoted(around), None
    return unquoted(body), None


def unwrapped(body: str) -> dict[str, str]:
    """quotequail takes quadratic time over a long line, and over a pasted log. It is shown numbers in their place."""
    hidden: list[str] = []
    labels = count()

    def hide(part: re.Match[str]) -> str:
        hidden.append(part[0])
        return f"\0{len(hidden) - 1}\0"

    def restore(text: str) -> str:
        return re.sub("\0(\\d+)\0", lambda number: hidden[int(number[1])], text)

    body = MIDDLE_OF_LONG_LINE.sub(hide, body.replace("\0", ""))
    body = LABEL.sub(lambda label: label[0] if next(labels) < MAX_LABELS else hide(label), body)
    return {name: restore(text) for name, text in (quotequail.unwrap(body) or {}).items()}


def unquoted(text: str) -> str:
    """Answers between quoted lines stay. The line that introduces a quote goes with it, in any language."""
    kept: list[str] = []
    quoting = False
    for line in text.split("\n"):
        if not line.startswith(">"):
            kept.append(line.rstrip())
            quoting = quoting and not line.strip()
        elif not quoting:
            quoting = True
            while kept and not kept[-1]:
                kept.pop()
            wrapped = (
                len(kept) > 1
                and re.search(r"\d{4}.{0,200}\d:\d\d", kept[-2])
                and not re.search(r"\d{4}", kept[-1])
            )
            if kept and WROTE.search(kept[-1]):
                del kept[-2 if wrapped else -1 :]
            kept.append("")
    # What follows a signature's rule is a paragraph, and so a passage, of its own.
    own = SIGNATURE_RULE.sub("", "\n".join(kept))
    return re.sub(r"\n{3,}", "\n\n", own).strip()
