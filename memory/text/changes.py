"""What the wording of two claims tells of whether the later one replaces the earlier.

An entailment model cannot decide it alone: it finds "I have a dog" and "I have a cat" as contradictory as two
addresses. Each cue here is weak evidence, and consolidation weighs them together with the model's.
"""

import re
from dataclasses import replace
from functools import lru_cache

from memory.text import change_words as lexicon
from memory.text.claims import OPENER, SELF, TOKEN, Claim, stems_of, terms
from memory.text.dates import MONTHS, WEEKDAYS
from memory.text.details import marks, same_sign
from memory.text.words import fold

CALENDAR = stems_of(" ".join([*MONTHS, *WEEKDAYS]))
CLAUSE_END = re.compile(r"[,;:.!]|\b(?:and|but|because|so|since|after|when|to|with|last|this|in|as of|for)\b")
ROLE = re.compile(r"\b(?:is|as|am) (?:now )?(?:the|our|my) (.+)")
PRONOUN = re.compile(r"(?:he|she|it|they|this|that)\b")
# "Not allergic to milk" denies less than being allergic.
DENIED_WITH_OBJECT = re.compile(r"(?:no longer|not|never) \w+ (?:to|with|for|in) ")
GIVEN_UP = re.compile(r"\b(?:stopped|quit|gave up|given up|no longer|anymore)\b")
CHANGED_TO = re.compile(rf"{lexicon.SWITCHED.pattern}(?= to )")
IS_A = re.compile(r"\b(?:am|is) an? (?!veg|pesc)")
PREPOSITION = re.compile(r"\b(?:(with|near|as)|in|at|on|for|from|to)\b")
# The headings that a note's fact opens with, and a date in them, which tells when and not what it is about.
HEADINGS = re.compile(r"([^:\n]{1,300}): ")
DATE = re.compile(rf"\d+[-./]\d+[-./]\d+|(?:\d+\w* )?\b(?:{'|'.join(MONTHS)})\b(?:,? \d+\w*)*", re.IGNORECASE)


def under_other_headings(one: str, other: str) -> bool:
    """Whether two notes stand under headings that each name something which the other note does not."""
    first, second = (HEADINGS.match(OPENER.sub("", text)) for text in (one, other))
    return bool(first and second) and all(
        words_in(fold(DATE.sub("", found[1]))) - words_in(fold(text)) - CALENDAR
        for found, text in ((first, other), (second, one))
        if found
    )


def could_replace(old: Claim, new: Claim) -> bool:
    """A wish, a visit or an addition replaces nothing, and what has happened stays true."""
    unsettled = any(lexicon.UNSETTLED.search(claim.plain) for claim in (old, new))
    if unsettled or lexicon.ADDED.search(new.plain) or is_event(old):
        return False
    return not (about_others(old, new) or about_other_doings(old, new) or restates(old, new))


def restates(old: Claim, new: Claim) -> bool:
    """ "I live in Porto now" and "I moved to Porto" tell of a change, but not from "I live in Porto"."""
    both = f"{old.plain} {new.plain}"
    changed_to = CHANGED_TO.findall(both)
    aside = words_in(" ".join([*lexicon.NOW.findall(both), *changed_to]))
    if changed_to:
        aside |= {old.verb, new.verb}
    elif old.past != new.past:
        return False
    alike = old.words - aside == new.words - aside and old.subject - aside == new.subject - aside
    return alike and same_sign(old, new) and marks(old) == marks(new) and not ends(old, new)


def cues(old: Claim, new: Claim) -> dict[str, bool]:
    old, new = as_role(old, new), as_role(new, old)
    lost, gained = old.said - new.words, new.said - old.words
    return {
        "same subject": same_subject(old, new),
        "new subject": bool(new.subject - old.words - {SELF}),
        "about a person": old.about_person,
        "ends it": ends(old, new),
        "same attribute": changes_attribute(old, new),
        "word of change": bool(lexicon.SWITCHED.search(new.plain)),
        "word for now": bool(lexicon.NOW.search(new.plain)),
        "past tense": new.past,
        "same verb": old.verb == new.verb,
        "same verb, and a change": old.verb == new.verb and tells_change(new),
        "other verb, and no change": old.verb != new.verb and not (tells_change(new) or new.past),
        "verb of many": old.verb in lexicon.MANY_AT_A_TIME,
        "shared word": bool(shared(old, new) - {old.verb}),
        "only the value differs": lost <= old.values and gained <= new.values and of_a_kind(lost, gained),
    }


def of_a_kind(*both: frozenset[str]) -> bool:
    """Two times, two numbers or two names. A wedding can be both in June and in Tuscany."""
    kinds = {(bool(values & CALENDAR), any(value[0].isdigit() for value in values)) for values in both}
    return all(both) and (len(kinds) == 1 or all(dated for dated, _ in kinds))


def tells_change(claim: Claim) -> bool:
    return bool(lexicon.SWITCHED.search(claim.plain) or lexicon.NOW.search(claim.plain))


def is_concrete(old: Claim, new: Claim) -> bool:
    """Small talk is full of sentences that seem to contradict each other, and state no value."""
    return bool(old.values or shares_attribute(old, new) or GIVEN_UP.search(new.plain))


def is_event(claim: Claim) -> bool:
    """A change is no mere event: it also tells a state, which the next change ends."""
    return claim.past and not (lexicon.SWITCHED.search(claim.plain) or lexicon.NEW_VALUE.search(claim.plain))


def about_others(old: Claim, new: Claim) -> bool:
    """Whether their subjects are plainly two."""
    old, new = as_role(old, new), as_role(new, old)
    only_old, only_new = old.subject - new.words - lexicon.LIGHT, new.subject - old.words - lexicon.LIGHT
    if only_new & lexicon.RELATIVES:
        return True
    if old.about_person and new.about_person and old.verb == new.verb:
        return bool(old.subject and new.subject) and old.subject.isdisjoint(new.subject)
    if not (old.about_person or new.about_person) and only_new - {SELF}:
        # The staging server and the production server; the launch and the launch party.
        return bool(only_old - {SELF}) or (
            old.verb == new.verb and old.subject < new.subject and not tells_change(new)
        )
    return bool(only_old & identity(old) and only_new & identity(new))


def identity(claim: Claim) -> frozenset[str]:
    """The words that tell its subject from others of its kind."""
    return claim.names | claim.numbers | lexicon.RELATIVES | ({SELF} if claim.about_person else set())


def about_other_doings(old: Claim, new: Claim) -> bool:
    """Opening and shutting, or running and swimming: two verbs, and nothing that tells of a change."""
    verbs = {old.verb, new.verb}
    plain = len(verbs) == 2 and verbs.isdisjoint(("be", "have")) and not (new.past or tells_change(new))
    return plain and bool(old.values and new.values) and not (ends(old, new) or shares_attribute(old, new))


def as_role(claim: Claim, other: Claim) -> Claim:
    """ "Dana is the owner" is about the owner, if the other claim is about someone else."""
    role = ROLE.search(claim.plain)
    if role and claim.about_person and claim.verb == "be" and claim.subject != other.subject:
        return replace(claim, subject=words_in(role[1]), said=claim.subject, about_person=False)
    return claim


def same_subject(old: Claim, new: Claim) -> bool:
    if old.subject == new.subject:
        return bool(old.subject) or (shares_attribute(old, new) and not PRONOUN.match(old.plain))
    if not old.subject or (SELF in old.subject and new.about_person and SELF not in new.words):
        return False
    if not new.subject:  # "Ship to Leeds from now on."
        return tells_change(new) and not PRONOUN.match(new.plain) and bool(old.subject & new.words - {SELF})
    foreign = new.subject - old.words - lexicon.LIGHT - {SELF}
    if old.about_person:  # "Sam's new manager" and "my doctor raised my dose", but not "Sam's gym".
        related = shares_attribute(old, new) or bool(lexicon.SWITCHED.search(new.plain) and shared(old, new))
        return old.subject <= new.words and (not foreign or related) and bool(old.subject & new.subject)
    if (
        new.about_person and new.subject <= old.subject & old.names and "'s" not in old.plain
    ):  # "My sister Jo"
        return True
    thing = old.subject - {SELF} - lexicon.LIGHT
    if not thing or (foreign and thing & new.subject):  # "The launch party" is not "the launch".
        return False
    missing = thing - new.words
    told = not missing or (
        len(thing) > 1 and len(missing) == 1 and missing.isdisjoint(old.names | old.numbers)
    )
    return told or (SELF in old.subject and new.subject == {SELF} and shares_attribute(old, new))


def shared(old: Claim, new: Claim) -> frozenset[str]:
    return (old.said & new.words) - lexicon.LIGHT - {SELF}


def words_in(text: str) -> frozenset[str]:
    return terms(TOKEN.findall(text))


def ends(old: Claim, new: Claim) -> bool:
    """The later claim denies, or puts an end to, just what the earlier one says; or affirms what it denied."""
    if lexicon.NEGATED.search(old.plain) or GIVEN_UP.search(old.plain):
        denied = old.said - lexicon.LIGHT - words_in(" ".join(lexicon.ENDED.findall(old.plain)))
        return bool(denied) and denied <= new.words and not lexicon.ENDED.search(new.plain)
    if "did not" in new.plain:  # Of one occasion.
        return False
    for marker in lexicon.ENDED.finditer(new.plain):
        # With nothing after the marker, as in "the house was sold", the subject is what ends.
        ended = ended_by(marker) or (frozenset() if old.about_person else old.subject - {SELF})
        if ended and (ended <= old.words or (ended & old.values and ended & new.values <= old.values)):
            return True
    return False


def ended_by(marker: re.Match[str]) -> frozenset[str]:
    """The words of the phrase that follows it."""
    clauses = CLAUSE_END.split(marker.string[marker.end() :])
    phrases = [words for clause in clauses if (words := words_in(clause) - lexicon.LIGHT - {SELF})]
    return frozenset().union(*phrases[: 2 if DENIED_WITH_OBJECT.match(marker.string, marker.start()) else 1])


@lru_cache(maxsize=4096)
def attributes(plain: str) -> frozenset[re.Pattern[str]]:
    """For each attribute that the text speaks of, the pattern of all the ways to speak of it."""
    return frozenset(pattern for pattern in lexicon.ATTRIBUTES if pattern.search(plain))


def shares_attribute(old: Claim, new: Claim) -> bool:
    return not attributes(old.plain).isdisjoint(attributes(new.plain))


def changes_attribute(old: Claim, new: Claim) -> bool:
    if lexicon.NEGATED.search(f"{old.plain} {new.plain}") or not shares_attribute(old, new):
        return False
    if tells_change(new) or lexicon.NEW_VALUE.search(new.plain):
        return True
    # With no word of change, the values must be of a kind: not "in Leeds" and "with Ann", nor two things one is.
    alike = bool(old.values) == bool(new.values) and relation(old) == relation(new)
    return alike and not new.past and not IS_A.search(new.plain)


def relation(claim: Claim) -> str | None:
    """Its first preposition, with those of place and employer taken as one."""
    found = PREPOSITION.search(claim.plain)
    return (found[1] or "in") if found else None
