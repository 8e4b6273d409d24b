"""Finding names by rule: runs of capitalised words, and identifiers such as ERR-4012."""

import re

from memory.text.dates import MONTHS, WEEKDAYS
from memory.text.words import STOP_WORDS, fold

TOKEN = re.compile(r"\w+(?:[-_./@&]\w+)*|['’]\w+|\S|\n")
IDENTIFIER = re.compile(r"[A-Za-z]+[-_]?\d[\w.-]*|[^@]+@\S+\.\w+")
NOT_NAMES = STOP_WORDS | {
    *MONTHS,
    *WEEKDAYS,
    *(f"{day}s" for day in WEEKDAYS),
    "ok",
    "pm",
    "hey",
    "hi",
    "thanks",
}
MAX_NAMES = 20


def name_key(name: str) -> str:
    return " ".join(re.findall(r"[^\s.,_'\"()-]+", fold(name))).removeprefix("the ")[:200]


def find_names(text: str) -> list[str]:
    """A lone capitalised word that opens a sentence is passed over: it is rarely a name."""
    names: list[str] = []
    run: list[str] = []
    opens_sentence, run_opened = True, False
    for token in [*TOKEN.findall(text), "."]:
        capitalised = token[0].isupper() and token.casefold() not in NOT_NAMES
        if IDENTIFIER.fullmatch(token):
            names.append(token)
            capitalised = False
        if capitalised or (run and token.isdigit()):
            run_opened = run_opened if run else opens_sentence
            run.append(token)
        elif run:
            if len(run) > 1 or not run_opened or token in ("'s", "’s") or not run[0][1:].islower():
                names.append(" ".join(run))
            run = []
        opens_sentence = token in '.!?:\n#*-•["“' or (opens_sentence and not token[0].isalnum())
    return list(dict.fromkeys(name for name in names if 1 < len(name) <= 200))[:MAX_NAMES]
