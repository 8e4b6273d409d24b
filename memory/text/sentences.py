"""Where one sentence ends and the next begins. A line break always ends one."""

import re

# Not after an initial or a common abbreviation, and not after the number of a list's item.
SENTENCE_END = re.compile(
    r"(?=[.!?。！？\n])(?:(?<!\b[A-Z])(?!(?<=\b[a-z])\. [a-z])(?<!\b(?i:mr|dr|st|vs))(?<!(?<!\d )\b[Mm]s)"
    r"(?<!\b(?i:mrs|e\.g|i\.e))(?<!^\d)(?<!^\d\d)(?<!\.\.)"
    r"\.[\"'”’)*]{0,3}(?=\s)|[!?][\"'”’)*]{0,3}(?=\s)|[。！？]+|\n)",
    re.MULTILINE,
)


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
