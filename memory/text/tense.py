"""Whether an English sentence puts a date before or after the day on which it is said.

"In November" has no year: "we met in November" is the last one, and "the lease ends in November" the next.
"""

import re

from memory.text.sentences import sentence_spans

PAST, FUTURE = "past", "future"

# A date belongs to the verb nearest to it, so no more of a long sentence is looked at.
_REACH = 200
_PAUSE = re.compile("[;:] ")
_AUXILIARIES = "did do does was were is are am had have has will would can could shall should"
_NOT_A_QUESTION = "".join(rf"(?<!\b{verb} )" for verb in _AUXILIARIES.split())
_CLAUSE_START = re.compile(
    r", | - |\b(?:and|but|because|while|which|who|so|although)\b"
    rf"|{_NOT_A_QUESTION}(?<!n't )(?=\b(?:i|we|he|she|they)\b)"
)
_LOOKS_BACK = re.compile(r"\b(?:since|back in|back on) (?:the |early |mid[- ]|late )?$")
_HABIT = re.compile(r"\b(?:every (?:week|month|year)|always|usually|normally|often|never)\b")
_WILL = re.compile(
    r"\b(?:will|won't|shall|let's|remind me|upcoming|(?<!was )(?<!were )(?:gonna|going to|planning|due(?! to)))\b"
    r"|'ll\b|\b(?:plans?|intends?|hopes?|wants?|needs?|expects?|aims?|ha(?:ve|s)|looking forward) to\b"
    r"|\b(?:is|are) (?:\w+ )?(?:planned|scheduled|expected|booked)\b|\bcan't wait\b"
    # What was arranged for a date has not yet happened.
    r"|\b(?:booked|scheduled|rescheduled|planned|plans|reserved|arranged|set|slated)\b.* for (?:the )?$"
    r"|\b(?:moved|postponed|pushed|rescheduled|delayed|extended|renewed|put off)\b.*\b(?:to|until) (?:the )?$"
    # English states a timetable in the present.
    r"|(?:\b(?:is|are)|'s) (?:not |now |\w+ )?(?:in|on|until) (?:the |early |mid[- ]|late )?$"
    r"|\b(?:expires|begins|arrives|departs|renews|opens|closes|shuts|retires|resumes|happens|takes (?:place|effect))\b"
)
_PAST = (
    r"was|were|did|had|(?:was|were|did|had)n't|been|went|came|got|took|made|saw|met|left|sold|bought|paid|sent|said"
    r"|told|gave|began|broke|brought|built|chose|drove|flew|fell|felt|found|held|kept|lost|ran|rode|sang|spent|spoke"
    r"|swam|taught|won|wrote|ate|drank|became|caught|heard|knew|quit|sat|slept|stood|threw|wore|born|done|gone|seen"
    r"|(?<!\bthe )(?<!\ba )(?<!\ban )(?<!\bmy )(?<!\bour )(?!hundred|\w*eed\b)[a-z]{2,}ed|agreed"
)
_PLANNED = (
    r"(?:am|is|are|'m|'re|'s) (?:(?!still)\w+ )?(?!think|remember|recover|miss|wonder|ask|talk|\w*thing)[a-z]{2,}ing"
    r"|(?:start|end|launch|ship|move|return|finish|turn|graduate)(?:s|es)?|leaves?|fly|flies|arrive|begin|expire"
    r"|open|close|meets?|gets? married|ha(?:ve|s) an?|comes?|goes live|runs out|deadline|see you"
)
# The first verb of a clause carries its tense. In "is closed", that is "is", which says nothing.
_VERB = re.compile(rf"(?:\b|(?='))(?:(?P<{PAST}>{_PAST})|(?P<{FUTURE}>{_PLANNED})|am|is|are|'m|'re)\b")
_PAST_VERB = re.compile(r"\b(?:was|were|did|had)\b")


def tense_at(text: str, start: int, end: int) -> str:
    """`PAST`, `FUTURE` or empty, for the date at `start:end` of lower-case `text`."""
    offset = max(0, start - _REACH)
    near, start, end = text[offset : end + _REACH].replace("’", "'"), start - offset, end - offset
    spans = sentence_spans(near)
    opens = max((first for first, _ in spans if first <= start), default=0)
    closes = min((last for _, last in spans if last >= end), default=end)
    before = _PAUSE.split(near[opens:start])[-1]
    after = _PAUSE.split(near[end:closes].rstrip(".!?"))[0]
    if _LOOKS_BACK.search(before):
        return PAST
    own, *earlier = reversed(_CLAUSE_START.split(before))
    if _HABIT.search(own):
        return ""
    later = _CLAUSE_START.split(after)
    for clause in (own, later[0], *earlier, *later[1:]):
        if (tense := _tense_of(clause)) is not None:
            return tense
    return ""


def _tense_of(clause: str) -> str | None:
    """None if it has no verb that we know."""
    if (future := _WILL.search(clause)) and not (future[0].endswith(" to") and _PAST_VERB.search(clause)):
        return FUTURE
    verb = _VERB.search(clause)
    if verb and verb.lastgroup == FUTURE and " " not in verb[0]:  # In "the launch failed" it is a noun.
        others = (other for other in _VERB.finditer(clause, verb.end()) if other.lastgroup == PAST)
        is_noun = re.search(r"\b(?:the|an?|my|our|your|his|her|their) (?:\w+ )?$", clause[: verb.start()])
        verb = next(others, None if is_noun and not verb[0].endswith(("s", "line")) else verb)
    return verb and (verb.lastgroup or "")
