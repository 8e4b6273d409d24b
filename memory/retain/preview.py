"""What a retain would extract. Nothing is stored, though the LLM's calls are paid for and counted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from memory.banks.configuration import bank_or_draft
from memory.errors import BadReply, InvalidInput
from memory.inputs.strategies import check_strategy
from memory.models import Passage
from memory.retain.cutting import cut
from memory.retain.extraction import get_extractor
from memory.retain.facts import Fact
from memory.retain.items import parse_documents
from memory.retain.recipes import require_strategy, strategy_in_force

MAX_CHARACTERS = 100_000
DRAFT = "draft"


@dataclass(frozen=True)
class Preview:
    passages: list[tuple[Passage, list[Fact]]]
    input_tokens: int
    output_tokens: int


def preview_extraction(bank_id: str, item: str | Mapping[str, Any], **settings: Any) -> Preview:
    """`settings` are those of a strategy, and override the bank's and the item's strategy for this call."""
    item = {"content": item} if isinstance(item, str) else item
    if not isinstance(item, Mapping):
        raise InvalidInput("A dry run takes one item: a text, or a dict with `content`.")
    check_strategy(settings)
    require_strategy(draft := bank_or_draft(bank_id), item.get("strategy"))
    own = draft.retain_strategies.get(strategy_in_force(draft, item.get("strategy"))) or {}
    draft.retain_strategies = {DRAFT: {**own, **settings}}
    [document] = parse_documents({**item, "strategy": DRAFT}, {"tags": [], "document_id": DRAFT})
    if sum(len(each["content"]) for each in document["items"]) > MAX_CHARACTERS:
        raise InvalidInput(f"A dry run takes at most {MAX_CHARACTERS:,} characters.")
    passages = [passage for passage in cut(draft, document, timezone.now()) if passage.holds_facts]
    extractor, found = get_extractor(draft), {}
    for outcomes in extractor.extract(draft, passages):
        for passage, outcome in outcomes:
            if isinstance(outcome, BadReply):
                raise outcome
            found[passage.pk] = outcome
    return Preview([(passage, found[passage.pk]) for passage in passages], *extractor.tokens_used())
