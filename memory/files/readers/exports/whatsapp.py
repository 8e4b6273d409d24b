"""WhatsApp's "Export chat", whose headers follow the phone's platform and locale.

3/14/25, 9:05 AM - Lotte Maas: ...        (Android)
[14.03.25, 09:05:12] Lotte Maas: ...      (iOS)
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from itertools import pairwise

from memory.conversations.field_names import is_field_name
from memory.errors import InvalidInput
from memory.files.dates import ORDERS, day_of
from memory.files.readers.chat_lines import messages, opening_messages, read_chat
from memory.files.records import Record, Row, said
from memory.files.source import Source

MORNING = (
    r"a\.? ?m\.?|vorm\.|morgens|vormittags|nachts|"
    r"上午|凌晨|清晨|早上|午前|오전|ص|öö|ÖÖ|fm|π\.μ\.|da manhã|da madrugada"
)
AFTERNOON = (
    r"p\.? ?m\.?|nachm\.|mittags|nachmittags|abends|"
    r"下午|中午|傍晚|晚上|午後|오후|م|ös|ÖS|em|μ\.μ\.|da tarde|da noite"
)
HALF_DAY = f"{MORNING}|{AFTERNOON}"
YEAR_FIRST_CLOCKS = ("오전", "오후", "午前", "午後")  # Korean and Japanese.
HEADER = re.compile(
    "[ \u200e]{0,4}"
    r"(?P<bracket>\[)?(?P<a>\d{1,4})(?P<separator>[-/.]) ?(?P<b>\d\d?)[-/.] ?(?P<c>\d{1,4})\.?(?: ?г\.)?[,،]? {1,2}"
    rf"(?:(?:klo|kl\.|à|um|às|at) )?(?:(?P<before>{HALF_DAY}) ?)?"
    rf"(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?(?: Uhr)?(?: ?(?P<after>{HALF_DAY}))?"
    r"(?(bracket)\] | [-–] )",
    re.IGNORECASE,
)
# A notice can hold a colon too, inside quotes: Ann changed the subject to "Trip: Oslo".
SENDER = re.compile(
    r"(?![^:]* ['‘][^:'’]*:)"
    r'(?:~ ?)?((?:[^:"“”„«»]|["“][^:"“”]*["”]){1,80}?)(?::(?: |$)|：)'
)
# iOS puts a left-to-right mark before all that the app itself wrote, in every language.
APP_MARK = "\u200e"
# Android has no such mark.
PLACEHOLDER = re.compile(
    r"<[^<>]{2,60}>|null|\S+\.\w{2,4} \([^()]{4,30}\)|.+\.\w{2,4} \(file attached\)"
    r"|(?:this message was deleted|you deleted this message|missed (?:voice|video) call|waiting for this message"
    r"|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht|se eliminó este mensaje|eliminaste este mensaje"
    r"|ce message a été supprimé|vous avez supprimé ce message|mensagem apagada|esta mensagem foi apagada"
    r"|você apagou esta mensagem|questo messaggio è stato eliminato|hai eliminato questo messaggio"
    r"|dit bericht is verwijderd|je hebt dit bericht verwijderd|данное сообщение удалено|вы удалили данное сообщение"
    r"|这条消息已被删除"
    r"|(?:image[mn]?|immagine|bild|afbeelding|v[ií]d[eé]o|[aá]udio|sticker|gif|do[ck]umento?)"
    r" (?:omitted|weggelassen|weggelaten|omitid[oa]|ocultad[oa]|omise?|absente?|omess[oa])"
    r"|(?:messages|nachrichten|los mensajes|les messages|as mensagens|i messaggi|berichten) .{5,40}"
    r"(?:end-to-end|ende-zu-ende|extremo a extremo|bout en bout|ponta a ponta).*)\.?",
    re.IGNORECASE,
)
EDITED = re.compile(r" ?<[^<>]{0,40}(?:edit|édit|bearbeitet|modifi|bewerkt|измен|编辑)[^<>]{0,20}>$")


def recognises(source: Source) -> bool:
    """A log has such headers too, but its senders are levels and programs."""
    if not (found := opening_messages(source, HEADER.match)):
        return False
    if re.search(r"whatsapp|_chat\.txt$", source.name.rpartition("/")[2], re.IGNORECASE):
        return True
    senders = [sender[1] for _, _, text in found if (sender := SENDER.match(text.lstrip(APP_MARK)))]
    year_first = len(found[0][1]["a"]) == 4
    people = [
        name
        for name in senders
        if not (
            is_field_name(name)
            or re.search(r"[\[_=]|\w\.\w|^[A-Z]{4,8} \w", name)
            or (year_first and name.islower())
        )
    ]
    return len(people) > len(senders) / 2 and len(people) >= len(found) / 4


def read(source: Source) -> Iterator[Row]:
    order = source.date_order or date_order(source)

    def turn(header: re.Match[str], text: str) -> Record:
        if not (sender := SENDER.match(text := text.lstrip(APP_MARK))):
            return {}
        try:
            sent = datetime.combine(day_of(numbers_of(header), order), clock_of(header), UTC)
        except ValueError:
            raise InvalidInput(f"{header[0].strip(' -')!r} is no time in the order {order}.") from None
        return said(words_of(text[sender.end() :]), sender[1], time=sent)

    return read_chat(source, HEADER.match, turn)


def words_of(text: str) -> str:
    if text.startswith(APP_MARK) and not PLACEHOLDER.fullmatch(text[1:].partition("\n")[0]):
        return ""
    first, _, rest = text.lstrip(APP_MARK).strip().partition("\n")
    text = rest if PLACEHOLDER.fullmatch(first) else f"{first}\n{rest}".strip()
    # After a caption, iOS notes the attachment or the edit.
    text = re.sub(rf"\s{APP_MARK}(?:<[^<>\n]*>|[^\W\d]+ [^\W\d]+)$", "", text)
    return EDITED.sub("", text.replace(APP_MARK, ""))


def date_order(source: Source) -> str:
    """The one order in which every date exists and, if that leaves several, in which time runs forward."""
    headers = {numbers_of(header): header for _, header, _ in messages(source.lines(), HEADER.match)}
    if not headers:
        raise source.error("No line starts with a date and a time, as a WhatsApp message does.")
    first = next(iter(headers.values()))
    if len(first["a"]) == 4 or first["before"] in YEAR_FIRST_CLOCKS:
        return "ymd"
    readings = {}
    for order in ORDERS:
        if order == "dmy" or (first["separator"] != "." if order == "mdy" else len(first["c"]) <= 2):
            try:
                readings[order] = [day_of(numbers, order) for numbers in headers]
            except ValueError:
                continue
    forward = {order: days for order, days in readings.items() if all(a <= b for a, b in pairwise(days))}
    readings = forward or readings
    # A short year comes first so rarely that only this shows it: read otherwise, a year passes every day.
    other = readings.get("dmy") or readings.get("mdy")
    if "ymd" in readings and (
        not other or 2 < len({day.year for day in other}) > len({numbers[0] for numbers in headers}) + 1
    ):
        return "ymd"
    readings.pop("ymd", None)
    if len({tuple(days) for days in readings.values()}) > 1:
        raise source.error(
            f"The date in {first[0].strip(' -')!r} can be read in more than one order. "
            "Pass --date-order dmy (day first) or --date-order mdy (month first)."
        )
    return next(iter(readings), "dmy")


def numbers_of(header: re.Match[str]) -> tuple[int, ...]:
    return tuple(int(header[name]) for name in "abc")


def clock_of(header: re.Match[str]) -> time:
    hour, half = int(header["hour"]), header["before"] or header["after"]
    if half and hour <= 12:
        late = re.fullmatch(AFTERNOON, half, re.IGNORECASE) or (half == "nachts" and 9 < hour < 12)
        hour = hour % 12 + (12 if late else 0)
    return time(hour, int(header["minute"]), int(header["second"] or 0))
