"""Whether the work of reading a text grows in step with its length, whatever it repeats. It exits 1 if not.

    python -m benchmarks.long_runs

Every function of `memory.text` and `memory.conversations` that takes just a text is found and tried, as is
cutting a document and reading a file of each format. Work is this thread's CPU time, compared within one run.

It cannot be counted instead. Quadratic work hides in C, in a regular expression's scan of a run or in a string
method, where tracing sees one call however long it takes. So a case fails only if it grows too fast in each
of three tries.
"""

import contextlib
import importlib
import inspect
import io
import pkgutil
import random
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import harness
from memory import conversations, text
from memory.errors import InvalidInput
from memory.files import Source
from memory.files.read import read_items
from memory.retain.cutting import pieces_of
from memory.retain.items import parse_item
from memory.text.dates import find_window

INPUTS = Path(__file__).parents[1] / "tests/reading/inputs"
FILES = [
    *("chat-sender.csv", "chatgpt.json", "claude-code.jsonl", "discord.json", "interview.srt", "mail.eml"),
    *("meeting.vtt", "obsidian.md", "page.html", "slack.json", "telegram.json", "whatsapp.txt"),
]
RUNS = [
    *"aA1é中я😀 \t\n\r.,:;-_*#[(<{\"'`|!?/\\@=~>&$%+",
    *("\u0316\u0301", "a ", "A ", "1 ", "a.", "1.", ". ", "a-", "1-", "1,", ",000", "a1", "aA", "a@", "a:"),
    *("1:", "a'", "a|", "-|", "[[", "[a](", "<a ", "a\n", " \n", "a\n\n", "A: b\n", "# a\n", "dG9rZW4+/"),
    *("9f3e", "may "),
]
# Runs that a library has been slow to read: the file's name, what stands before the run, the run, and the rest.
IN_LIBRARIES = [
    ("wide.csv", "content,", "a,", "b\nHello.\n"),
    ("a.html", "<ol>", "<li>a</li>", "</ol>"),
    *(("a.html", "<p>", run, "") for run in ("<a b='", "<!-- a>", "<![CDATA[ a>", '<a b="x>" ')),
    *(("a.eml", "From: a@example.com\n\n", run, "") for run in ("INFO: a\n", "Am a schrieb b ")),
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


def cases():
    """Each reader's name, the reader, and a run with what stands around it."""
    for name, read in READERS.items():
        chance, count = random.Random(name), len(FRAMES) if name == "cutting" else 1
        for run in RUNS:
            yield from ((name, read, before, run, after) for before, after in chance.sample(FRAMES, count))
    for name in FILES:
        whole, chance = (INPUTS / name).read_text(encoding="utf-8")[:6000], random.Random(name)
        for run in RUNS:
            at = chance.randrange(len(whole))
            yield name, file_reader(name), whole[:at], run, whole[at:]
    for name, *case in IN_LIBRARIES:
        yield name, file_reader(name), *case


def main():
    tried = list(cases())
    slow = [(name, case[2]) for name, *case in tried if grows_too_fast(*case)]
    harness.report("Long runs", [{"cases": len(tried), "growing too fast": len(slow)}])
    if slow:
        raise SystemExit("\n".join(f"{name}: a run of {run!r}" for name, run in slow))


if __name__ == "__main__":
    main()
