"""Whether two facts say the same, or the later replaces the earlier: rules choose, and the local model confirms."""

from functools import lru_cache

from memory.models import MemoryUnit
from memory.providers.entailment import EntailmentModel
from memory.text.change_words import DENIED, NEGATED
from memory.text.changes import may_replace
from memory.text.claims import SELF, Claim, read_claim, statements, stems_of
from memory.text.dates import MONTHS
from memory.text.words import keywords

# Cosines below which two facts are not compared.
SAME_SIMILARITY = 0.65
REPLACES_SIMILARITY = 0.15
# Probabilities.
ENTAILED = 0.5
CONTRADICTED = 0.6
# The model reads 128 tokens, of both texts together.
MAX_CHARACTERS = 240
# A longer fact says more than any one later sentence replaces.
MAX_REPLACED_STATEMENTS = 2
MAX_STATEMENTS = 8
MONTH_NAMES = stems_of(" ".join(MONTHS))


class Judge:
    def __init__(self, model: EntailmentModel) -> None:
        self.infer = lru_cache(maxsize=10_000)(model.infer)

    def same(self, one: MemoryUnit, other: MemoryUnit, similarity: float) -> bool:
        if similarity < SAME_SIMILARITY or one.speaker != other.speaker:
            return False
        a, b = (" ".join(statements_of(fact)) for fact in (one, other))
        if not all(len(text) <= MAX_CHARACTERS and len(keywords(text)) > 1 for text in (a, b)):
            return False
        first, second = read_claim(a), read_claim(b)
        if not same_details(first, second) or not (same_day(one, other) or is_fixed_date(first, second)):
            return False
        return self.infer(a, b).entailment >= ENTAILED and self.infer(b, a).entailment >= ENTAILED

    def replaces(self, old: MemoryUnit, new: MemoryUnit, similarity: float) -> bool:
        if (
            similarity < REPLACES_SIMILARITY
            or (old.key and new.key)
            or old.by_assistant != new.by_assistant  # What it suggests does not overrule what it was told.
        ):
            return False
        if len(earlier := claims(old)) > MAX_REPLACED_STATEMENTS or len(old.text) > MAX_CHARACTERS:
            return False
        return any(
            self.contradicts(before.text, after.text)
            for before in earlier
            for after in claims(new)[:MAX_STATEMENTS]
            if (old.speaker == new.speaker or SELF not in before.subject)
            and len(after.text) <= MAX_CHARACTERS
            and may_replace(before, after, similarity)
        )

    def contradicts(self, old: str, new: str) -> bool:
        back = self.infer(new, old)
        if back.entailment >= ENTAILED:  # The later one says it too.
            return False
        return back.contradiction >= CONTRADICTED or self.infer(old, new).contradiction >= CONTRADICTED


def statements_of(fact: MemoryUnit) -> list[str]:
    return statements(fact.text, fact.speaker)


def claims(fact: MemoryUnit) -> list[Claim]:
    return [read_claim(sentence) for sentence in statements_of(fact)]


def same_day(one: MemoryUnit, other: MemoryUnit) -> bool:
    """ "I ran today" says something new each day."""
    days = {fact.occurred_start and fact.occurred_start.date() for fact in (one, other)}
    return len(days) == 1


def is_fixed_date(*both: Claim) -> bool:
    """ "My birthday is on 4 March" is given the year in which it was said, and is the same in every year."""
    return all(claim.numbers and claim.names & MONTH_NAMES and not claim.past for claim in both)


def same_details(a: Claim, b: Claim) -> bool:
    """The model is not trusted with numbers, names and negations."""
    names_kept = a.names <= b.words and b.names <= a.words
    negations = [len(NEGATED.findall(claim.plain)) for claim in (a, b)]
    denials = [len(DENIED.findall(claim.plain)) for claim in (a, b)]
    same_sign = negations[0] == negations[1] or negations[0] + denials[0] == negations[1] + denials[1]
    return a.numbers == b.numbers and names_kept and same_sign
