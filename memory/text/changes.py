"""Whether the wording of two claims allows the later one to replace the earlier.

An entailment model cannot decide it alone: it finds "I have a dog" and "I have a cat" as contradictory as two
addresses. So the wording must show one subject, and a reason why both cannot hold.
"""

import re
from dataclasses import replace

from memory.text import change_words as lexicon
from memory.text.claims import CALENDAR, SELF, TOKEN, Claim, terms

CLAUSE_END = re.compile(r"[,;:.!]|\b(?:and|but|because|so|since|after|when|to|with|last|this|in|as of|for)\b")
ROLE = re.compile(r"\b(?:is|as|am) (?:now )?(?:the|our|my) (.+)")
CHANGED_WHAT = re.compile(
    r"\b(?:changed|replaced|moved|updated|switched|swapped|upgraded) (?:the|my|our|his|her) (\w+(?: \w+)?)"
)
DENIALS = ("no longer", "not", "never")
# Cosines. How close two claims must be, when only a word of change connects them.
CLOSE = 0.42
VERY_CLOSE = 0.6


def may_replace(old: Claim, new: Claim, similarity: float) -> bool:
    if not is_settled(old) or not is_settled(new) or lexicon.ADDED.search(new.plain) or is_event(old):
        return False
    if lexicon.DIED.search(new.plain):
        return bool(new.subject - {SELF}) and new.subject <= old.words and not lexicon.DIED.search(old.plain)
    old = as_role(old, new)
    if not same_subject(old, new):
        return False
    if ends(old, new) or changes_attribute(old, new):
        return True
    if is_event(new) and old.about_person and not lexicon.NOW.search(new.plain):
        return False
    return changes_value(old, new, similarity) or (not old.about_person and changes_thing(old, new))


def is_settled(claim: Claim) -> bool:
    return not lexicon.UNSETTLED.search(claim.plain)


def tells_change(claim: Claim) -> bool:
    return bool(lexicon.SWITCHED.search(claim.plain) or lexicon.NOW.search(claim.plain))


def is_event(claim: Claim) -> bool:
    """What happened stays true. A change also tells a state, which the next one ends."""
    changed = lexicon.SWITCHED.search(claim.plain) or any(
        c.search(claim.plain) for _, c in lexicon.ATTRIBUTES
    )
    return claim.past and not changed


def as_role(old: Claim, new: Claim) -> Claim:
    """ "Dana is the owner" is about the owner, if the later claim is about someone else."""
    role = ROLE.search(old.plain)
    if role and old.about_person and old.verb == "be" and old.subject != new.subject:
        subject = terms(TOKEN.findall(role[1]))
        return replace(old, subject=subject, said=old.subject, about_person=False)
    return old


def same_subject(old: Claim, new: Claim) -> bool:
    if old.subject == new.subject:
        return bool(old.subject) or not (
            old.verb != new.verb or re.match(r"(?:he|she|it|they|th|you)", old.plain)
        )
    if not old.subject or (SELF in old.subject and new.about_person and SELF not in new.words):
        return False
    foreign = new.subject - old.words - lexicon.LIGHT - {SELF}
    if foreign & lexicon.RELATIVES:
        return False
    if old.about_person:  # "Sam's new manager", "my doctor raised my dose", but not "Sam's gym".
        related = shares_attribute(old, new) or bool(lexicon.SWITCHED.search(new.plain) and shared(old, new))
        return old.subject <= new.words and (not foreign or related) and bool(old.subject & new.subject)
    if (
        new.about_person and new.subject <= old.subject & old.names and "'s" not in old.plain
    ):  # "My sister Jo"
        return True
    thing = old.subject - {SELF} - lexicon.LIGHT
    if foreign and thing & new.subject:  # "The launch party" is not "the launch".
        return False
    missing = thing - new.words
    told = not missing or (
        len(thing) > 1 and len(missing) == 1 and missing.isdisjoint(old.names | old.numbers)
    )
    return told or (SELF in old.subject and new.subject == {SELF} and shares_attribute(old, new))


def shared(old: Claim, new: Claim) -> frozenset[str]:
    return (old.said & new.words) - lexicon.LIGHT - {SELF}


def ends(old: Claim, new: Claim) -> bool:
    """The later claim denies, or puts an end to, just what the earlier one says; or affirms what it denied."""
    if lexicon.NEGATED.search(old.plain) or re.search(r"\b(?:stopped|quit|gave up)\b", old.plain):
        denied = old.said - lexicon.LIGHT - terms(TOKEN.findall(" ".join(lexicon.ENDED.findall(old.plain))))
        return bool(denied) and denied <= new.words and not lexicon.ENDED.search(new.plain)
    if re.search(r"\bdid not\b", new.plain):  # Of one occasion.
        return False
    for marker in lexicon.ENDED.finditer(new.plain):
        clauses = CLAUSE_END.split(new.plain[marker.end() :])
        phrases = [
            found for clause in clauses if (found := terms(TOKEN.findall(clause)) - lexicon.LIGHT - {SELF})
        ]
        # "Not allergic to milk" ends more than being allergic; "the house was sold" ends something of the house.
        ended = frozenset().union(
            *phrases[
                : 2
                if re.match(r" \w+ (?:to|with|for|in) ", new.plain[marker.end() :]) and marker[0] in DENIALS
                else 1
            ]
        )
        ended = ended or (frozenset() if old.about_person else old.subject - {SELF})
        if ended and (ended <= old.words or (ended & old.values and ended & new.values <= old.values)):
            return True
    return False


def shares_attribute(old: Claim, new: Claim) -> bool:
    return any(
        (state.search(old.plain) or change.search(old.plain))
        and (state.search(new.plain) or change.search(new.plain))
        for state, change in lexicon.ATTRIBUTES
    )


def changes_attribute(old: Claim, new: Claim) -> bool:
    negated = lexicon.NEGATED.search(old.plain) or lexicon.NEGATED.search(new.plain)
    if negated or not shares_attribute(old, new):
        return False
    if tells_change(new) or any(change.search(new.plain) for _, change in lexicon.ATTRIBUTES):
        return True
    # With no word of change, the values must be of a kind: not "in Leeds" and "with Ann", nor two things that one is.
    alike = bool(old.values) == bool(new.values) and preposition(old) == preposition(new)
    return alike and not new.past and not re.search(r"\b(?:am|is) an? (?!veg|pesc)", new.plain)


def preposition(claim: Claim) -> str:
    """The first one, with those of place and employer taken as one."""
    found = re.search(r"\b(?:in|at|on|for|with|near|as|from)\b", claim.plain)
    return found[0] if found and found[0] in ("with", "near", "as") else "in" if found else ""


def changes_value(old: Claim, new: Claim, similarity: float) -> bool:
    """The same words with another value, or a word of change about much the same."""
    if lexicon.NEGATED.search(old.plain) or lexicon.NEGATED.search(new.plain):
        return False
    lost, gained = (
        old.said - new.words - lexicon.LIGHT - {SELF},
        new.said - old.words - lexicon.LIGHT - {SELF},
    )
    if not lost or not gained:
        return False
    if lexicon.SWITCHED.search(new.plain):
        # "I changed the tyres" is about the tyres.
        other = (what := CHANGED_WHAT.search(new.plain)) and terms(what[1].split()).isdisjoint(old.words)
        return not other and similarity >= (CLOSE if old.about_person else 0)
    now = bool(lexicon.NOW.search(new.plain))
    if lost & old.numbers and gained & new.numbers:
        if lost <= old.numbers | CALENDAR and not (lost & CALENDAR and old.about_person):
            return now or gained <= new.numbers | (CALENDAR if lost & CALENDAR else frozenset())
        if now and shared(old, new) - {old.verb}:
            return True
    if old.verb == new.verb and not old.about_person and lost | gained <= CALENDAR:
        return True
    if old.verb != new.verb:
        return (
            now and similarity >= VERY_CLOSE and old.verb != "be" and old.verb not in lexicon.MANY_AT_A_TIME
        )
    if lexicon.ONE_AT_A_TIME.search(old.plain) and lexicon.ONE_AT_A_TIME.search(new.plain):
        return bool(lost & old.names and gained & new.names) or similarity >= VERY_CLOSE
    many = old.verb in lexicon.MANY_AT_A_TIME or (old.verb == "be" and not shared(old, new))
    if re.search(r"\b(?:now|these days|nowadays|from now on)\W*$", new.plain) and old.verb != "be":
        many = many and not (len(lost) == len(gained) == 1 and old.verb in ("use", "have", "want", "take"))
    return now and not many and similarity >= CLOSE


def changes_thing(old: Claim, new: Claim) -> bool:
    """What a thing is, where it is and when it is: it has one of each, and the model tells which are at odds."""
    if old.subject & lexicon.RELATIVES or lexicon.NEGATED.search(old.plain + " " + new.plain):
        return False
    if tells_change(new) and old.verb in ("be", new.verb):
        return True
    kinds = [(bool(c.values & CALENDAR), bool(c.values - CALENDAR), preposition(c)) for c in (old, new)]
    states = old.verb == "be" and (new.verb == "be" or not old.values)
    return (
        states
        and (kinds[0] == kinds[1] or not old.values)
        and (" is a" in new.plain) <= (" is a" in old.plain)
    )
