"""Where one sentence ends and the next begins. A line break always ends one.

`sentence_spans` may be improved. The other rules are part of the stored format: cut elsewhere, a document that is
sent again would lose its passages' ids, and what was erased from it would no longer be recognised.
"""

import re

STOPS, WIDE_STOPS, CLOSERS = ".!?", "。！？", "\"'”’)"
TITLES = ("Mr", "Mrs", "Ms", "Dr", "St")
ABBREVIATIONS = ("vs", r"e\.g", r"i\.e")
INITIAL = "[A-Z]"


def _not_after(*words: str) -> str:
    return "".join(rf"(?<!\b{word})" for word in words)


_ANY_CASE = _not_after(*(f"(?i:{word})" for word in (*TITLES, *ABBREVIATIONS) if word != "Ms"))
# Nor after the number of a list's item. After a number, "ms" is a unit.
SENTENCE_END = re.compile(
    rf"(?=[{STOPS}{WIDE_STOPS}\n])(?:(?:{_not_after(INITIAL)}{_ANY_CASE}(?!(?<=\b[a-z])\. [a-z])(?<!(?<!\d )\b[Mm]s)"
    rf"(?<!^\d)(?<!^\d\d)(?<!\.\.)\.|[!?])[{CLOSERS}*]{{0,3}}(?=\s)|[{WIDE_STOPS}]+|\n)",
    re.MULTILINE,
)
# Where a paragraph that is too long for one passage may be cut.
PASSAGE_BREAK = re.compile(
    rf"{_not_after(INITIAL, *TITLES, *ABBREVIATIONS, 'No')}[{STOPS}][{CLOSERS}]{{0,3}}\s+(?![a-z])"
    rf"|[{WIDE_STOPS}]+\s*|\n\s*"
)
_LAST_STOP = re.compile(rf"(?<!\.\.){_not_after(*TITLES)}[{STOPS}{WIDE_STOPS}][{CLOSERS}]*$")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the space around it."""
    spans, start = [], 0
    for end in [*(found.end() for found in SENTENCE_END.finditer(text)), len(text)]:
        if kept := text[start:end].lstrip():
            spans.append((end - len(kept), end - len(kept) + len(kept.rstrip())))
        start = end
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def ends_sentence(line: str) -> bool:
    """For a caption, whose next words are not yet known."""
    return bool(_LAST_STOP.search(line[-12:]))


def ends_in_stop(line: str) -> bool:
    """Or in a colon. For a printed line, which may then be the last of its paragraph."""
    return line.rstrip(CLOSERS).endswith((*STOPS, *WIDE_STOPS, ":"))
