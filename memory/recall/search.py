"""Recall: gather candidates, rank them, and return the best that fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.utils.timezone import get_current_timezone

from memory.banks.locking import NoSuchBank
from memory.errors import InvalidInput
from memory.events.reads import record_read
from memory.index.suggestion import suggestions
from memory.inputs.scope import DEFAULT_TAG_MODE, Scope
from memory.inputs.values import (
    parse_as_of,
    parse_choice,
    parse_count,
    parse_fraction,
    parse_list,
    parse_metadata,
    parse_text,
    parse_timestamp,
)
from memory.models.documents import local_time
from memory.recall.corpus import Corpus
from memory.recall.extracted import one_for_each_passage, reword
from memory.recall.gathering import gather
from memory.recall.query import understand
from memory.recall.ranking import Ranking
from memory.recall.replica import on_replica
from memory.recall.request import MAX_CHARACTERS, Asked, Request, parse_request
from memory.recall.results import RecallResult
from memory.text.dates import Window
from memory.text.words import count_tokens

# How many candidates the vector search brings. The other searches bring a share of that.
BUDGETS = {"low": 20, "mid": 45, "high": 150}
MAX_DEPTH = 500
MAX_BANKS = 20
RESULTS_JUDGED_FOR_LANGUAGE = 3

# A bank's id, a list of them, or for each its own tags.
Banks = str | Sequence[str] | Mapping[str, Sequence[str] | None]


@dataclass(frozen=True)
class Search:
    """A caller's arguments, checked."""

    scopes: dict[str, Scope]  # By bank.
    request: Request
    depth: int
    as_of: datetime | None = None
    now: datetime | None = None
    window: Window | None = None
    metadata: dict[str, Any] | None = None
    prefer_observations: bool = False
    for_prompt: bool = False

    def run(self) -> tuple[Ranking | None, Window | None]:
        """The ranking if anything is in reach, and the time that was boosted."""
        return on_replica(self.scopes, self._run)

    def _run(self) -> tuple[Ranking | None, Window | None]:
        corpus = Corpus(self.scopes, self.as_of, self.metadata)
        now = local_time(self.now) if self.now else self.as_of or datetime.now(get_current_timezone())
        query = understand(corpus, self.request, now, self.window)
        units = gather(corpus, query, self.depth)
        if corpus.has_extracted:
            units = one_for_each_passage(units, self.for_prompt)
        ranking = Ranking(corpus, query, units, self.depth, self.prefer_observations) if units else None
        if ranking and corpus.has_extracted:
            reword(ranking)
        return ranking, query.window


def recall(
    bank_id: Banks,
    query: Asked,
    *,
    tags: Sequence[str] | None = None,
    tags_match: str = DEFAULT_TAG_MODE,
    tag_groups: Sequence[dict[str, Any]] | None = None,
    types: Sequence[str] | None = None,
    max_tokens: int = 4096,
    limit: int | None = None,
    budget: str = "mid",
    query_timestamp: datetime | str | None = None,
    window: tuple[datetime | str, datetime | str] | None = None,
    prefer_observations: bool = False,
    as_of: datetime | date | str | None = None,
    min_relevance: float = 0,
    metadata: Mapping[str, Any] | None = None,
) -> RecallResult:
    """The memories that best match `query`, best first, whose texts together fit `max_tokens`.

    Dates in the query, or a `window` of (start, end), boost memories of that time and exclude none.
    With `as_of`, only what had been said by then is seen, and it is judged as it stood then.
    """
    parse_count(max_tokens, "max_tokens")
    floor, depth = parse_fraction(min_relevance, "min_relevance"), parse_depth(budget, limit)
    search = Search(
        parse_scopes(bank_id, tags, tags_match, tag_groups, types),
        parse_question(query),
        depth,
        parse_as_of(as_of),
        parse_timestamp(query_timestamp, "query_timestamp"),
        parse_window(window),
        parse_metadata(metadata),
        prefer_observations,
    )
    try:
        ranking, boosted = search.run()
    except NoSuchBank:
        if isinstance(bank_id, str):
            raise
        return RecallResult([])
    found = RecallResult([], boosted)
    if ranking:
        results = ranking.results(choose(ranking, floor, max_tokens, limit))
        texts = [result.text for result in results[:RESULTS_JUDGED_FOR_LANGUAGE]]
        found = RecallResult(results, boosted, ranking.notes + suggestions(ranking.corpus.space, texts))
    for bank in ranking.corpus.logged_banks if ranking else search.scopes:
        record_read(bank, "recall", [result.id for result in found.results if result.bank_id == bank])
    return found


def parse_scopes(banks: Any, tags: Any, *options: Any) -> dict[str, Scope]:
    """`options` are the rest of what `Scope.parse` takes."""
    scope = Scope.parse(tags, *options)
    if isinstance(banks, Mapping) and tags is not None:
        raise InvalidInput("Give tags for each bank, or `tags` for all of them, not both.")
    names = list(banks) if isinstance(banks, list | tuple | set | frozenset | Mapping) else [banks]
    if len(names) > MAX_BANKS:
        raise InvalidInput(f"{len(names):,} banks were named; the limit is {MAX_BANKS}.")
    return {
        parse_text(name, "The bank id"): Scope.parse(banks[name], *options)
        if isinstance(banks, Mapping)
        else scope
        for name in names
    }


def parse_question(query: Any) -> Request:
    """As `parse_request`, for a caller who must ask something."""
    if not isinstance(query, list | tuple):
        parse_text(query, "The query", limit=MAX_CHARACTERS)
    if not (request := parse_request(query)).ask:
        raise InvalidInput("The query has no message from a person.")
    return request


def parse_depth(budget: Any, limit: Any = None) -> int:
    depth = BUDGETS[parse_choice(budget, "budget", BUDGETS)]
    return depth if limit is None else min(max(depth, parse_count(limit, "limit")), MAX_DEPTH)


def parse_window(window: Any) -> Window | None:
    if window is None:
        return None
    moments = [parse_timestamp(moment, "window") for moment in parse_list(window, "window")]
    if len(moments) != 2 or not moments[0] or not moments[1] or moments[0] > moments[1]:
        raise InvalidInput("window must be a start and an end, in that order.")
    return moments[0], moments[1]


def choose(ranking: Ranking, floor: float, max_tokens: int, limit: int | None) -> list[int]:
    """What is too long is passed over. A covered fact is dropped only if its observation is returned."""
    chosen: list[int] = []
    for number in ranking.order:
        tokens = count_tokens(ranking.units[number].text)
        covered = any(observation in chosen for observation in ranking.covered_by.get(number, ()))
        if (
            ranking.relevance[number] >= floor
            and tokens <= max_tokens
            and not covered
            and len(chosen) != limit
        ):
            chosen.append(number)
            max_tokens -= tokens
    return chosen
