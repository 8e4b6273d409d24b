"""Finding knowledge pages, by their own words and by the memories that they were written from."""

import math
from collections import Counter
from dataclasses import dataclass

from django.utils.text import Truncator

from consolidation.models import KnowledgeNode, MentalModel
from consolidation.pages.tree import read_tree, walk
from memory.api import recall
from memory.inputs.scope import Scope
from memory.inputs.values import parse_count, parse_text
from memory.text.words import keywords

TITLE_REPEATS = 3  # A word in the name or the question counts as this many in the text.
CLOSE_IN_MEANING = 0.4  # The least cosine at which a source speaks for its page.
SNIPPET_LENGTH = 240


@dataclass(frozen=True)
class PageHit:
    node: KnowledgeNode
    model: MentalModel
    score: float
    snippet: str


def search_pages(bank_id: str, query: str, *, scope: Scope | None = None, limit: int = 10) -> list[PageHit]:
    """The best first. A page that matches neither by word nor by meaning is left out."""
    wanted = set(keywords(parse_text(query, "The query", limit=10_000)))
    parse_count(limit, "limit", least=1)
    pages = [(b.node, b.model) for b in walk(read_tree(bank_id, scope, with_content=True)) if b.model]
    if not pages:
        return []
    counts = [
        Counter(keywords(f"{node.name} {model.source_query} " * TITLE_REPEATS + model.content))
        for node, model in pages
    ]
    rarity = {word: math.log(1 + len(pages) / max(sum(word in c for c in counts), 1)) for word in wanted}
    close = [hit for hit in recall(bank_id, query).results if hit.similarity >= CLOSE_IN_MEANING]
    hits = []
    for (node, model), count in zip(pages, counts, strict=True):
        by_word = sum(rarity[w] * count[w] / (count[w] + 1) for w in wanted) / (sum(rarity.values()) or 1)
        evidence = set(model.evidence)
        source = max(
            (hit for hit in close if hit.id in evidence), key=lambda hit: hit.similarity, default=None
        )
        if score := (by_word + (source.similarity if source else 0)) / 2:
            cues = wanted if by_word or not source else set(keywords(source.text))
            hits.append(PageHit(node, model, round(score, 4), _snippet(model, cues)))
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _snippet(model: MentalModel, cues: set[str]) -> str:
    """The line that holds most of the words."""
    lines = [line.strip("#-* ") for line in model.content.splitlines()]
    lines = [model.source_query, *filter(None, lines)]
    best = max([*lines[1:], lines[0]], key=lambda line: len(cues.intersection(keywords(line))))
    return Truncator(best).chars(SNIPPET_LENGTH)
