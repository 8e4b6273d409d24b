"""Answering with no LLM: what holds now, quoted and dated."""

from consolidation.context.choosing import SMALLEST_LINE, add_background, add_evidence, add_full_texts
from consolidation.context.selection import EVIDENCE, Selection
from consolidation.context.standing_answers import HEADING
from consolidation.context.wording import Wording
from consolidation.reflect.answers import Answer, BasedOn, Question, Step
from memory.errors import InvalidInput
from memory.recall.ranking import Ranking
from memory.recall.relevance import WEAK
from memory.recall.request import parse_request
from memory.recall.search import Search
from memory.text.words import count_tokens

NOTHING = "Nothing is known about that. No memories match."
# For each budget, the most lines that a digest has.
ENTRIES = {"low": 10, "mid": 25, "high": 60}
# More are searched for than are shown, because repeats, small talk and earlier values take no line.
CANDIDATES_PER_ENTRY = 3
# A match this good shows that a standing question has a topic.
ON_TOPIC = 0.5


def write_digest(question: Question) -> Answer:
    if question.response_schema is not None:
        raise InvalidInput("response_schema needs an LLM. Set HINDSIGHT_LLM_MODEL.")
    depth = CANDIDATES_PER_ENTRY * ENTRIES[question.budget]
    scopes, request = {question.bank.pk: question.scope}, parse_request(question.messages)
    ranking, _ = Search(scopes, request, depth, question.as_of, prefer_observations=True).run()
    selection = select(question, ranking) if ranking else None
    memories = selection.memories() if selection else []
    text = f"{HEADING}\n{selection.text()}" if selection and memories else NOTHING
    return Answer(
        text, BasedOn(memories), extractive=True, steps=[Step("recall", question.query, len(memories))]
    )


def select(question: Question, ranking: Ranking) -> Selection | None:
    everything = ranking.query.asks_about_person or (question.as_page and not has_topic(question, ranking))
    if not everything and ranking.relevance.max() < WEAK:
        return None
    room = max(question.max_tokens - count_tokens(HEADING), SMALLEST_LINE)
    selection = Selection(ranking, Wording(markdown=True), room, ENTRIES[question.budget])
    add_evidence(selection)
    if everything:
        add_background(selection, everything=True)
    add_full_texts(selection, everything=True)
    if not selection.entries and selection.too_long:  # The best is quoted whatever its length.
        best = selection.too_long[0]
        selection.room += count_tokens(ranking.units[best].text) + question.max_tokens + len(HEADING)
        selection.add(best, selection.excerpts(best).matching(0), EVIDENCE, "")
    return selection


def has_topic(question: Question, ranking: Ranking) -> bool:
    """Otherwise it is about all of its scope. So it is where all of that can be read."""
    general = question.scope.tags or question.scope.tag_groups or len(ranking.units) < ranking.depth
    return not general and ranking.relevance.max() >= ON_TOPIC
