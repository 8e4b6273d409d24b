from datetime import UTC, datetime

import pytest

from memory.text.dates import find_window

WEDNESDAY = datetime(2025, 6, 11, 12, tzinfo=UTC)
PHRASES = {
    "2024-03-01 2024-03-01": [
        "Wir haben uns am 1. März 2024 in Köln getroffen.",
        "Die Rechnung vom 01.03.2024 ist offen.",
        "Nos vimos el 1 de marzo de 2024 en Madrid.",
        "La factura del 01/03/2024 está pagada.",
        "Nous avons signé le 1er mars 2024.",
        "Мы встретились 1 марта 2024 года.",
        "二〇二四年三月一日开会",
        "合同于2024年03月01日签订",
        "去年3月1号我们见过",
    ],
    "2024-04-03 2024-04-03": ["Abgabe am 3. April 2024"],
    "2025-05-21 2025-05-21": ["Termin am 21. Mai", "el 21 de mayo", "le 21 mai", "21-го мая", "五月二十一日"],
    "2025-03-03 2025-03-05": [
        "vom 3. bis 5. März",
        "del 3 al 5 de marzo",
        "du 3 au 5 mars",
        "с 3 по 5 марта",
        "3月3日至5日",
        "3月3号-3月5号",
    ],
    "2025-06-10 2025-06-10": [
        "Gestern Morgen war ich beim Arzt.",
        "Ayer por la mañana compré un coche.",
        "Hier soir il a plu.",
        "Вчера шёл дождь.",
        "我昨天去了北京。",
    ],
    "2025-06-12 2025-06-12": [
        "Morgen kommt der Techniker.",
        "Mañana viene el técnico.",
        "À demain !",
        "明天见",
    ],
    "2025-06-09 2025-06-09": [
        "vorgestern",
        "avant-hier",
        "el lunes pasado",
        "lundi dernier",
        "в прошлый понедельник",
    ],
    "2025-06-08 2025-06-08": [
        "vor drei Tagen",
        "Hace tres días",
        "il y a trois jours",
        "три дня назад",
        "三天前我买了车",
    ],
    "2025-06-25 2025-06-25": [
        "in zwei Wochen",
        "dentro de dos semanas",
        "dans deux semaines",
        "через две недели",
        "两周后",
    ],
    "2025-06-02 2025-06-08": [
        "Was ist in der letzten Woche passiert?",
        "¿Qué pasó la semana pasada?",
        "Estuve la semana pasada de viaje.",
        "Qu’a-t-il dit la semaine dernière ?",
        "Что было на прошлой неделе?",
        "Неделю назад был дождь.",
        "上周发生了什么？",
    ],
    "2025-05-01 2025-05-31": [
        "letzten Monat",
        "el mes pasado",
        "le mois dernier",
        "в мае",
        "上个月",
        "5月发生了什么",
    ],
    "2023-05-01 2023-05-31": [
        "Was geschah im Mai 2023?",
        "¿Qué compró en mayo de 2023?",
        "Que s'est-il passé en mai 2023 ?",
        "В мае 2023 года я переехал.",
        "2023年5月",
    ],
    "2024-03-01 2024-03-31": [
        "im März letzten Jahres",
        "en marzo del año pasado",
        "в марте прошлого года",
        "去年三月",
    ],
    "2024-01-01 2024-12-31": [
        "im Jahr 2024",
        "l'année dernière",
        "Nos mudamos en 2024.",
        "в 2024 году",
        "2024年我搬家了",
    ],
}
NO_DATES = [
    "Guten Morgen, wie geht es dir so?",
    "Hier regnet es.",
    "Die Dosis beträgt 1,250 mg, die Rechnung 2048 Euro.",
    "Fuimos a nadar en el mar por la mañana.",
    "Il a sept ans, mais il a été malade.",
    "Я говорил с Мартой.",
    "然后天气变好了",
    "The Mars rover and the Mayo Clinic",
    "Invoice dated 03/04/2025",
]


@pytest.mark.parametrize(
    ("text", "days"), [(text, days) for days, texts in PHRASES.items() for text in texts]
)
def test_a_phrase_is_read(text, days):
    assert " ".join(str(moment.date()) for moment in find_window(text, WEDNESDAY) or ()) == days


@pytest.mark.parametrize("text", NO_DATES)
def test_words_that_only_look_like_dates_are_passed_over(text):
    assert find_window(text, WEDNESDAY) is None


@pytest.mark.parametrize("text", ["Was geschah seit März?", "¿Qué pasó desde marzo?", "Что было с марта?"])
def test_since_opens_a_question_up_to_today(text):
    start, end = find_window(text, WEDNESDAY, open_ended=True)
    assert (str(start.date()), end.date()) == ("2025-03-01", WEDNESDAY.date())


def test_english_that_could_be_german_keeps_its_tense():
    assert find_window("Lease ends in November", WEDNESDAY)[0].year == 2025
