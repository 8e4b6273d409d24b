"""Having new facts judged against the closest of their owner's. Nothing here holds a transaction."""

from dataclasses import replace

from consolidation.changes.details import MONTH_NAMES, same_details
from consolidation.changes.findings import Change, Ended, Findings, standing_links
from consolidation.changes.local import local_judge
from consolidation.changes.pairing import Pair, Pairing
from consolidation.changes.verdicts import Judge, Judgement, Verdict
from memory.conf import conf
from memory.errors import ProviderUnavailable
from memory.models import Bank, MemoryUnit, Supersession
from memory.text.languages import is_foreign

# The confidence that a link needs, that a merge needs in each direction, and that recall is still told of.
LINK_CONFIDENCE = 0.95
SAME_CONFIDENCE = 0.6
POSSIBLE_CONFIDENCE = 0.1
# From this a second judge may make the link. A small LLM is sure of changes that are none, so both must agree.
LIKELY_CONFIDENCE = 0.5


class Comparer:
    def __init__(self, judge: Judge, decider: str, pairing: Pairing) -> None:
        self.judge, self.decider, self.pairing = judge, decider, pairing

    def compare(self, facts: list[MemoryUnit], first: Findings | None = None) -> Findings:
        """After a `first` judge, only the changes that it finds likely, and what it cannot read."""
        pairs = first.open if first else self.pairing.pairs(facts)
        found = Findings(self.decider, facts, self.pairing.statements)
        ended = standing_links({statement.fact for pair in pairs for statement in pair[:2]})
        pairs = [pair for pair in pairs if not has_ended(pair, ended)]
        judgements = self.judge.judge([(pair.old.text, pair.new.text) for pair in pairs])
        for pair, judgement in zip(pairs, judgements, strict=True):
            old, new = pair.old.fact, pair.new.fact
            if has_ended(pair, ended):
                continue
            if judgement.verdict == Verdict.SAME:
                if not (ended[old.pk] or ended[new.pk]) and self.are_same(pair, judgement):
                    found.paraphrases[old.pk].append(new)
                    found.paraphrases[new.pk].append(old)
            elif judgement.change >= LINK_CONFIDENCE and may_change(old, new):
                if change := self.narrowed(Change(pair.old, new, judgement), pair.new.text):
                    found.changes.append(change)
                    ended[old.pk].append((change.old.start, change.old.end, new.mentioned_at))
            elif judgement.change >= POSSIBLE_CONFIDENCE and may_change(old, new):
                found.possible[old, new] = max(judgement.change, found.possible.get((old, new), 0))
                if judgement.change >= LIKELY_CONFIDENCE:
                    found.open.append(pair)
            elif is_foreign(f"{pair.old.text} {pair.new.text}"):
                found.open.append(pair)
        return found

    def are_same(self, pair: Pair, forwards: Judgement) -> bool:
        """Facts of one statement each, which agree in every detail and are the same in either order."""
        old, new = pair.old.fact, pair.new.fact
        if forwards.confidence < SAME_CONFIDENCE or old.speaker != new.speaker or not same_day(old, new):
            return False
        if old.search_only or new.search_only:
            return False
        if any(len(self.pairing.statements(fact)) > 1 or "?" in fact.text for fact in (old, new)):
            return False
        if not same_details(pair.old.text, pair.new.text):
            return False
        [backwards] = self.judge.judge([(pair.new.text, pair.old.text)])
        return backwards.verdict == Verdict.SAME and backwards.confidence >= SAME_CONFIDENCE

    def narrowed(self, change: Change, later: str) -> Change | None:
        """To the part of the statement that the change bears on most, unless it bears on all of them."""
        if len(parts := change.old.parts()) == 1:
            return change
        odds = [each.change for each in self.judge.judge([(part.text, later) for part in parts])]
        if self.decider == Supersession.Decider.LLM and max(odds) < LINK_CONFIDENCE:
            return None  # It has gone back on its word.
        return change if min(odds) >= LINK_CONFIDENCE else replace(change, old=parts[odds.index(max(odds))])


def get_comparers(bank: Bank) -> tuple[list[Comparer], str]:
    """The local model's and then the LLM's, which can only add to it. Also why the first cannot be had, if so."""
    comparers, failure, pairing = [], "", Pairing(bank)
    if conf.uses_local_model:
        try:
            comparers.append(Comparer(local_judge(), Supersession.Decider.MODEL, pairing))
        except ProviderUnavailable as error:
            failure = str(error)
    if conf.uses_llm and conf.judges_changes:
        from consolidation.changes.llm import LLMJudge  # Without an LLM, pydantic stays unloaded.

        comparers.append(Comparer(LLMJudge(bank.pk), Supersession.Decider.LLM, pairing))
    return comparers, failure


def has_ended(pair: Pair, ended: Ended) -> bool:
    """Whether all of the earlier statement had been replaced when the later was said."""
    old = pair.old
    spans = [(start, end) for start, end, at in ended[old.fact.pk] if at <= pair.new.fact.mentioned_at]
    return bool(spans) and all(
        any(start <= part.start and part.end <= end for start, end in spans) for part in old.parts()
    )


def may_change(old: MemoryUnit, new: MemoryUnit) -> bool:
    """No guess overrules what keys keep apart, and the lines of one text hold together."""
    one_text = old.document_id and (old.document_id, old.mentioned_at) == (new.document_id, new.mentioned_at)
    return not (old.key and new.key) and not (one_text and not old.speaker)


def same_day(one: MemoryUnit, other: MemoryUnit) -> bool:
    """ "I ran today" says something new each day. "It is on 4 March" is the same in whatever year it is said."""
    dated = all(MONTH_NAMES.intersection(fact.text.lower().rstrip(".").split()) for fact in (one, other))
    days = {
        fact.occurred_start and f"{fact.occurred_start:{'%m%d' if dated else '%Y%m%d'}}"
        for fact in (one, other)
    }
    return len(days) == 1
