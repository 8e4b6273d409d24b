"""Extraction with an LLM: its calls, and what is done when one fails."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from memory.conf import conf
from memory.errors import BadReply, Misconfigured, ProviderError, SpendingCapReached
from memory.models import Bank, Passage
from memory.providers.llm.calls import LLM
from memory.providers.llm.contract import TooLong
from memory.providers.llm.spending import cap_of
from memory.providers.llm.transport import in_thread
from memory.retain import prompt
from memory.retain.facts import Fact, Outcomes, verbatim
from memory.retain.findings import Findings, checked, reply_schema
from memory.retain.grouping import Shown, ending, groups
from memory.retain.recipes import Recipe
from memory.text.sentences import sentence_spans

MAX_SPLITS = 2


class LLMExtractor:
    def __init__(self) -> None:
        self.llms: list[LLM] = []

    def extract(self, bank: Bank, passages: Sequence[Passage]) -> Iterator[Outcomes]:
        if not isinstance(conf.LLM_CONCURRENCY, int) or conf.LLM_CONCURRENCY < 1:
            raise Misconfigured("HINDSIGHT_LLM_CONCURRENCY must be a whole number, 1 or more.")
        waiting = groups(bank, passages)
        while wave := list(islice(waiting, conf.LLM_CONCURRENCY)):
            cap = cap_of(bank.pk)
            readers = [Reader(LLM(bank.pk, "extract", bank_cap=cap), *group) for group in wave]
            self.llms += [reader.llm for reader in readers]
            if len(readers) > 1:
                for call in [in_thread(reader.read) for reader in readers]:
                    call.result()
            for reader in readers:
                # Each call reserves its worst case, so one that found no room may fit once the others are done.
                if len(readers) == 1 or isinstance(reader.error, SpendingCapReached):
                    reader.read()
            yield [outcome for reader in readers for outcome in reader.outcomes]
            if error := next((reader.error for reader in readers if reader.error), None):
                raise error

    def tokens_used(self) -> tuple[int, int]:
        return sum(llm.input_tokens for llm in self.llms), sum(llm.output_tokens for llm in self.llms)


class Reader:
    """Reads one group. What it has paid for is kept when a provider's error stops it, and it can go on later."""

    def __init__(self, llm: LLM, recipe: Recipe, group: list[Shown]) -> None:
        self.llm, self.recipe, self.group = llm, recipe, group
        self.outcomes: Outcomes = []
        self.error: ProviderError | None = None

    def read(self) -> None:
        self.error, rest = None, self.group[len(self.outcomes) :]
        if self.recipe.mode == Bank.Extraction.VERBATIM:
            self.outcomes += [(shown.passage, [verbatim(shown.passage)]) for shown in rest]
            return
        try:
            self.narrow(rest)
        except ProviderError as error:
            self.error = error

    def narrow(self, group: list[Shown]) -> None:
        """Halve a group that got a bad reply, so that one passage cannot fail the others."""
        try:
            found = self.ask(group) if len(group) > 1 else [self.in_parts(group[0], MAX_SPLITS)]
        except BadReply as error:
            if half := len(group) // 2:
                self.narrow(group[:half])
                self.narrow(group[half:])
            else:
                self.outcomes.append((group[0].passage, error))
        else:
            self.outcomes += zip((shown.passage for shown in group), found, strict=True)

    def in_parts(self, shown: Shown, splits: int) -> list[Fact]:
        try:
            return self.ask([shown])[0]
        except TooLong:
            cuts = [start for start, _ in sentence_spans(shown.said)[1:]]
            if not splits or not cuts:
                raise
        cut = cuts[len(cuts) // 2]
        halves = (replace(shown, said=half) for half in (shown.said[:cut], shown.said[cut:]))
        return [fact for half in halves for fact in self.in_parts(half, splits - 1)]

    def ask(self, group: list[Shown]) -> list[list[Fact]]:
        if not any(shown.worth_a_call for shown in group):
            return [[] for _ in group]
        sent = [shown for shown in group if shown.said]
        typed = not all(shown.passage.role for shown in sent)
        findings = self.llm.ask_json(
            prompt.instructions(self.recipe, typed),
            as_prompt(sent),
            Findings.read,
            schema=reply_schema(self.recipe, typed),
            form=prompt.form(self.recipe, typed),
            answer_tokens=4000,
            tries=3 if len(group) == 1 else 1,  # For a group, halving is the retry.
        )
        facts = iter(checked(findings.facts, sent, self.recipe))
        return [next(facts) if shown.said else [] for shown in group]


def as_prompt(group: list[Shown]) -> dict[str, Any]:
    """A day is given where it changes. So is a speaker's role, unless the name tells it."""
    entries, last_day, roles = [], "", dict[str, str]()
    for number, shown in enumerate(group, 1):
        passage = shown.passage
        day = f"{passage.local_time:%A %Y-%m-%d}"
        known = roles.get(passage.speaker, passage.speaker.casefold())
        roles[passage.speaker], role = passage.role, passage.role != known and passage.role
        entries.append(filled(passage=number, said_on=day != last_day and day, role=role, text=shown.text))
        last_day = day
    earlier = [ending(turn) for turn in group[0].earlier]
    return filled(context=group[0].passage.context[:2000], earlier=earlier, passages=entries)


def filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
