"""Words that stand before a colon in forms, notes and logs, and are nobody's name."""

import re

FIELD_NAMES = frozenset(
    """note notes nb ps reminder fyi update warning warn error info debug trace fatal critical exception caution
    important tip hint subject title date time from to cc bcc re fw fwd sent status state summary todo priority tag
    action result source example decision question answer phone tel telephone mobile fax email e-mail mail web
    website url link address name city country region place venue room hour open closed price cost total subtotal
    amount fee budget balance tax quantity size weight height length width color colour type kind category topic
    agenda attendee present absent owner author assignee deadline due start end step goal purpose scope reason
    cause problem issue fix bug feature impact risk pro con input output default value key id code number version
    model host port server password path file format context background overview detail content text message body
    method ingredient serve yield warranty policy term rule refund return deposit delivery contact role job age
    born birthday diet allergy mood weather plan project product order invoice ticket account company team
    department task item reference ref see also edit tldr usage license licence copyright disclaimer notice
    abstract keyword figure table chapter section part day week month year today tomorrow yesterday monday tuesday
    wednesday thursday friday saturday sunday breakfast lunch dinner expected actual before after first second
    finally however next fact idea lesson outcome feedback review verdict change added removed fixed http https
    hinweis achtung datum betreff telefon adresse preis nota fecha asunto precio objet remarque prix
    примечание внимание дата тема телефон адрес цена 注意 备注 电话 地址 日期 时间 主题 价格 姓名 说明""".split()  # noqa: SIM905
)
# Endings of abstract nouns. Short names end so too ("Clement", "Charity"), hence the length.
ABSTRACT = re.compile(r"[a-z]{4,}(?:tion|sion|ment|ness|ship|ility|ology)|[a-z]{6,}(?:ing|ance|ence)")


def is_field_name(label: str) -> bool:
    """A label of several words is one by its last ("Opening Hours"), unless that can be a surname."""
    words = [word for word in label.casefold().replace(",", "").split() if not word.isdigit()]
    if len(words) > 1 and words[-1] in ("price", "day", "key", "place", "link", "case", "open", "born", "to"):
        return _is_field_word(words[0])
    return not words or _is_field_word(words[-1])  # Such as a footnote's "²".


def _is_field_word(word: str) -> bool:
    forms = {word, word.removesuffix("s"), re.sub("ies$", "y", word)}
    return any(form in FIELD_NAMES or ABSTRACT.fullmatch(form) for form in forms)
