"""The work of reading a text grows in step with its length, whatever it repeats.

Every function of `memory.text` and `memory.conversations` that takes just a text is found and tried, as is
cutting a document and reading a file of each format. Work is this thread's CPU time, compared within one run.

It cannot be counted instead. Quadratic work hides in C, in a regular expression's scan of a run or in a string
method, where tracing sees one call however long it takes. Counting instructions needs hardware counters, which
virtual machines seldom have, or Valgrind. So a case fails only if it grows too fast in each of three tries.
"""

import contextlib
import importlib
import inspect
import io
import pkgutil
import random
import time
import unicodedata
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memory import conversations, text
from memory.errors import InvalidInput
from memory.files import Source
from memory.files.read import read_items
from memory.retain.cutting import pieces_of
from memory.retain.items import parse_item
from memory.text.dates import find_window
from memory.text.words import normalized

INPUTS = Path(__file__).parent / "inputs"
RUNS = [
    *"aA1é中я😀 \t\n\r.,:;-_*#[(<{\"'`|!?/\\@=~>&$%+",
    *[
        "\u0316\u0301",
        "a ",
        "A ",
        "1 ",
        "a.",
        "1.",
        ". ",
        "a-",
        "1-",
        "1,",
        ",000",
        "a1",
        "aA",
        "a@",
        "a:",
        "1:",
    ],
    *[
        "a'",
        "a|",
        "-|",
        "[[",
        "[a](",
        "<a ",
        "a\n",
        " \n",
        "a\n\n",
        "A: b\n",
        "# a\n",
        "dG9rZW4+/",
        "9f3e",
        "may ",
    ],
]
FRAMES = [("", ""), ("User: ", ""), ("Ann: I said ", " x.\nBob: Yes?"), ("On 3 März, 1,250 | é ", "\x01x")]
SHORT, GROWTH = 5000, 3
# Quadratic work is far above this at the shorter length, and times below it are mostly noise.
NEGLIGIBLE_SECONDS = 0.015


def text_functions():
    for package in (text, conversations):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            for name, function in inspect.getmembers(importlib.import_module(found.name), inspect.isfunction):
                required = [
                    p for p in inspect.signature(function).parameters.values() if p.default is p.empty
                ]
                takes_text = [p.name for p in required] in (["text"], ["line"], ["sentence"])
                if takes_text and function.__module__ == found.name and not name.startswith("_"):
                    yield f"{found.name}.{name}", function


READERS = {
    **dict(text_functions()),
    "dates": lambda words: find_window(words, datetime(2025, 3, 1, tzinfo=UTC)),
    "cutting": lambda words: pieces_of(parse_item(words)),
}


def work(read, words):
    started = time.thread_time()
    with contextlib.suppress(InvalidInput):
        if inspect.isgenerator(result := read(words)):
            list(result)
    return time.thread_time() - started


def grows_too_fast(read, before, run, after):
    short, long = (before + run * (length // len(run)) + after for length in (SHORT, SHORT * GROWTH))
    # Three tries, since the first may load a table or meet the garbage collector.
    return all(
        (base := work(read, short)) > NEGLIGIBLE_SECONDS and work(read, long) > 1.8 * GROWTH * base
        for _ in range(3)
    )


def file_reader(name):
    return lambda words: read_items(Source(name, io.BytesIO(words.encode())))


@pytest.mark.parametrize("name", READERS)
def test_a_long_run_in_a_text(name):
    chance, count = random.Random(name), len(FRAMES) if name == "cutting" else 1
    cases = [(before, run, after) for run in RUNS for before, after in chance.sample(FRAMES, count)]
    assert not next((case for case in cases if grows_too_fast(READERS[name], *case)), None)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "chat-sender.csv",
            "chatgpt.json",
            "claude-code.jsonl",
            "discord.json",
            "interview.srt",
            "mail.eml",
        ),
        *("meeting.vtt", "obsidian.md", "page.html", "slack.json", "telegram.json", "whatsapp.txt"),
    ],
)
def test_a_long_run_in_a_file(name):
    whole, chance = (INPUTS / name).read_text(encoding="utf-8")[:6000], random.Random(name)
    cuts = [(run, chance.randrange(len(whole))) for run in RUNS]
    slow = [(run, at) for run, at in cuts if grows_too_fast(file_reader(name), whole[:at], run, whole[at:])]
    assert slow == []


def test_a_footnotes_number_is_no_speaker():
    (piece,) = pieces_of(parse_item("²: I counted them twice."))
    assert piece.turn.speaker == ""


def test_a_table_with_very_many_columns():
    assert not grows_too_fast(file_reader("wide.csv"), "content,", "a,", "b\nHello.\n")


@pytest.mark.parametrize(
    ("name", "before", "run", "after"),
    [
        ("a.html", "<ol>", "<li>a</li>", "</ol>"),
        ("a.html", "<p>", "<a b='", ""),
        ("a.html", "<p>", "<!-- a>", ""),
        ("a.html", "<p>", "<![CDATA[ a>", ""),
        ("a.html", "<p>", '<a b="x>" ', ""),
        ("a.eml", "From: a@example.com\n\n", "INFO: a\n", ""),
        ("a.eml", "From: a@example.com\n\n", "Am a schrieb b ", ""),
    ],
)
def test_a_long_run_that_a_library_reads(name, before, run, after):
    assert not grows_too_fast(file_reader(name), before, run, after)


def test_quadratic_work_is_noticed(monkeypatch):
    clock = [0]
    monkeypatch.setattr(time, "thread_time", lambda: clock[-1])
    assert grows_too_fast(lambda words: clock.append(clock[-1] + len(words) ** 2), "", "a", "")
    assert not grows_too_fast(lambda words: clock.append(clock[-1] + len(words)), "", "a", "")


@pytest.mark.parametrize("form", ["NFC", "NFKC", "NFKD"])
def test_normalizing_in_slices_changes_no_result(form):
    words = "".join(random.Random(1).choices(["e\u0301\u0316", "\u1112\u1161\u11ab", "ｶﾞ", "é", "a "], k=5000))
    assert normalized(form, words) == unicodedata.normalize(form, words)


@pytest.mark.parametrize(
    "value", ["1" * 5000, "[" * 50_000, '{"a":' * 50_000], ids=["digits", "arrays", "objects"]
)
def test_an_export_with_a_huge_number_or_deep_nesting_is_refused(value):
    start = '[{"type": "message", "ts": "1", "user": "U1", "text": "Hello.", "more": '
    with pytest.raises(InvalidInput, match=r"not valid JSON|nested too deeply"):
        list(file_reader("general.json")(start + value + "}]"))


def test_a_mail_with_raw_utf8_and_a_long_list_of_recipients_is_read():
    mail = f"From: Zoë <zoe@example.com>\nTo: {'a@example.com, ' * 5000}\n\nThe tiles arrive on Monday."
    (item,) = file_reader("tiles.eml")(mail)
    assert item["content"] == "Zoë: The tiles arrive on Monday."


def test_a_slack_message_whose_user_is_no_text_is_one_bad_row():
    message = (
        '{"type": "message", "ts": "1", "text": "Hi.", "user": {}, "user_profile": {"real_name": "Ann"}}'
    )
    with pytest.raises(InvalidInput, match="message 1"):
        list(file_reader("general.json")(f"[{message}]"))
