"""The words of dates in German, Spanish, French, Russian and Chinese, each with its English.

dateparser knows the months, weekdays, units and named days. Its own search is not used, because in running
text it takes "die" for a Tuesday and "mar" for March. What is added here are the small words between them.
"""

import re
from functools import cache

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
UNITS = ["day", "week", "month", "year"]
# Stands for every word that is no part of a date.
OTHER = "x"
SHORTEST_WEEKDAY = 5

# Each entry is "English: forms". Articles have no English, and are dropped.
GLOSSES = {
    "de": """: der, die, das, dem, den, des, zum; on: am; in: im, in, anfang, mitte, ende; from: von, vom; to: bis;
        between: zwischen; and: und; since: seit, ab; after: nach; ago: vor; year: jahres; month: monats;
        last: letzte, letzten, letzter, letztes, letztem, vergangene, vergangenen, vergangener, vergangenes,
        vorige, vorigen, voriger, voriges; this: diese, diesen, dieser, dieses, diesem; weekend: wochenende;
        next: nächste, nächsten, nächster, nächstes, nächstem, kommende, kommenden, kommender, kommendes;
        spring: frühling, frühjahr; summer: sommer; autumn: herbst; winter: winter; euros: euro, eur, dollar;
        x: guten morgen, am morgen, jeden morgen, der morgen, den morgen, frühen morgen, nächsten morgen""",
    "es": """: el, la, los, las; of: de, del; in: en, durante; to: a, al, hasta; between: entre; and: y; since: desde;
        before: antes de, antes del; after: después de, después del; ago: hace; ahead: dentro de; this: este, esta;
        last: pasado, pasada, último, última, últimos, últimas; next: próximo, próxima, que viene;
        weekend: fin de semana; spring: primavera; summer: verano; autumn: otoño; winter: invierno;
        yesterday: anoche; today: esta mañana, esta tarde, esta noche; day after tomorrow: pasado mañana;
        day before yesterday: antes de ayer, antier; euros: euros, pesos, dólares;
        x: la mañana, cada mañana, una mañana, aquella mañana; 1: primero; 2: dos; 3: tres; 4: cuatro; 5: cinco;
        6: seis; 7: siete; 8: ocho; 9: nueve; 10: diez; 15: quince""",
    "fr": """: le, la, les, l'; of: de, du, d'; in: en, pendant, début, fin; to: à, au, jusqu'au, jusqu'à;
        between: entre; and: et; since: depuis; before: avant; after: après; ago: il y a; ahead: dans;
        this: ce, cet, cette, ces; last: dernier, dernière, derniers, dernières, passé, passée;
        next: prochain, prochaine; weekend: week-end, weekend; spring: printemps; summer: été; autumn: automne;
        winter: hiver; today: ce matin, ce soir; euros: euros; 1: premier; 7: sept; 15: quinze""",
    "ru": """in: в, во, на, за; since: с, со; to: по, до; between: между; and: и; before: перед; after: после;
        ago: назад, тому назад; ahead: через; this: этот, этой, этом, эту, этого, этим, этих;
        last: прошлый, прошлой, прошлом, прошлую, прошлое, прошлого, прошлым, прошлых, прошлые, последние;
        next: следующий, следующей, следующем, следующую, следующее, следующего, следующих, будущем, будущей;
        week: неделе; month: месяце; weekend: выходные, выходных; wednesday: среду; friday: пятницу;
        saturday: субботу; spring: весной; summer: летом; autumn: осенью; winter: зимой; euros: рублей, евро;
        1: один, одну; 2: два, две, пару; 3: три; 4: четыре; 5: пять; 6: шесть; 7: семь; 8: восемь; 9: девять""",
    "zh": """: 的, 份, 个; day: 号; ago: 前, 以前, 之前; later: 后, 以后, 之后; to: 到, 至; last: 过去, 最近;
        last week: 上星期, 上个星期, 上週, 上礼拜; this week: 这周, 这星期, 这个星期;
        next week: 下星期, 下个星期, 下週; last month: 上月, 上個月; this month: 这个月; next month: 下月;
        2 year ago: 前年; last weekend: 上周末, 上个周末; yesterday: 昨晚, 昨日; today: 今晚, 今日;
        spring: 春天; summer: 夏天; autumn: 秋天; winter: 冬天; x: 然后, 最后, 目前, 如今, 马上, 说明, 晚上, 早上""",
}
NAMED_DAYS = {-2: "day before yesterday", -1: "yesterday", 0: "today", 1: "tomorrow", 2: "day after tomorrow"}


@cache
def glossary(language: str) -> dict[str, str]:
    from dateparser.languages import default_loader  # English text never needs it.

    info = default_loader.get_locale(language).info
    words = {form: month for month in MONTHS for form in _month_forms(info[month], language)}
    for name in WEEKDAYS:
        words |= {form: name for form in info[name] if len(form) >= SHORTEST_WEEKDAY or language == "zh"}
    for name in UNITS:
        words |= {form: name for form in info[name] if len(form) > 1 or language == "zh"}
    for rule in info.get("simplifications", ()):
        words |= {form: number for form, number in rule.items() if form.isalpha() and number.isdigit()}
    for meaning, forms in info["relative-type"].items():
        # In a language with spaces, "last week" is read word by word, which also reads its inflections.
        if (english := _relative(meaning)) and ("day" in meaning or language == "zh"):
            words |= dict.fromkeys(forms, english)
    for entry in GLOSSES[language].split(";"):
        english, listed = entry.split(":")
        words |= {form.strip(): english.strip() for form in listed.split(",")}
    return {form.casefold(): english for form, english in words.items()}


def _month_forms(listed: list[str], language: str) -> list[str]:
    forms = [form.casefold() for form in listed]
    if language == "ru":  # "In March" takes a case that the library does not list.
        return forms + [f"{form[:-1]}е" for form in forms if form.endswith(("а", "я"))]
    # Without abbreviations: "mar" is the sea.
    return [form for form in forms if not any(other != form and other.startswith(form) for other in forms)]


def _relative(meaning: str) -> str | None:
    """Our English for dateparser's, such as "1 week ago" or "in 2 day"."""
    if not (match := re.fullmatch(rf"(in )?(\d+) ({'|'.join(UNITS)})(?: ago)?", meaning)):
        return None
    steps, unit = int(match[2]) * (1 if match[1] else -1), match[3]
    if unit == "day":
        return NAMED_DAYS.get(steps) or f"{abs(steps)} day {'later' if steps > 0 else 'ago'}"
    return f"{'this' if not steps else 'next' if steps > 0 else 'last'} {unit}"
