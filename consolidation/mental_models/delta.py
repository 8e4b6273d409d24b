"""Refreshing a page by editing only the blocks that new memories bear on."""

from datetime import timedelta

from django.db.models import Exists

from consolidation.mental_models import blocks
from consolidation.models import MentalModel
from consolidation.models.mental_models import unseen_changes
from consolidation.reflect.answers import Answer, BasedOn, Question, Usage
from consolidation.reflect.evidence import FIRST_TOKENS, cost, described
from consolidation.reflect.voice import directives_for, voice
from memory.api import Recalled
from memory.models import MemoryUnit, Supersession
from memory.operations.kinds import LONGEST_DEADLINE
from memory.providers.llm.calls import LLM
from memory.text.words import count_tokens

MAX_EVIDENCE = 2000
ALWAYS_NEWS = 20  # An unseen memory that ranks this high is shown whatever its age.
INSTRUCTIONS = """\
The blocks make up a Markdown page that answers the question. Bring it up to date with the new memories, \
in as few edits as will do, and in the page's language and style. Where memories conflict, the later holds. \
Keep what they do not bear on. If they add nothing, give no edits.
op is "replace", "insert_after" or "delete". block is a block's id; insert after "b0" to add at the top."""
FORM = '{"edits": [{"op": "", "block": "", "text": ""}]}'


class Rebuild(Exception):
    """Why the page must be written anew."""


def edit_page(model: MentalModel, question: Question) -> Answer:
    check_editable(model)
    if not (news := unseen(model, question)):
        return Answer(model.content, BasedOn())
    if sum(map(cost, news)) > 2 * FIRST_TOKENS[question.budget]:
        raise Rebuild("too many new memories")
    page = blocks.split(model.content)
    directives = directives_for(question)
    llm = LLM(model.bank_id, "refresh")
    text = llm.ask_json(
        f"{INSTRUCTIONS}\n{voice(question, directives)}".strip(),
        {
            "question": question.query,
            "blocks": [{"id": label, "text": block.strip()} for label, block in page.items()],
            "new_memories": [described(memory) for memory in news],
        },
        lambda reply: blocks.apply(page, blocks.Edits.read(reply).edits),
        schema=blocks.Edits.wire_schema(),
        form=FORM,
    )
    return Answer(text, BasedOn(news, [], directives), usage=Usage(llm.input_tokens, llm.output_tokens))


def check_editable(model: MentalModel) -> None:
    """An edit can add and correct. Only a rebuild is sure to drop what the page may no longer say."""
    if not model.content or model.extractive:
        raise Rebuild("no written page to edit")
    if reasons := set(model.stale_reasons) - {"new memories", "changed memories"}:
        raise Rebuild(", ".join(sorted(reasons)))
    edited_facts = unseen_changes("edited_revision").exclude(fact_type="observation")
    visible = MemoryUnit.objects.visible(model.bank_id, model.scope).filter(pk__in=model.evidence)
    if (
        visible.count() < len(set(model.evidence))
        or MentalModel.objects.filter(Exists(edited_facts), pk=model.pk).exists()
    ):
        raise Rebuild("changed memories")
    if len(model.evidence) > MAX_EVIDENCE or count_tokens(model.content) > model.max_tokens * 1.5:
        raise Rebuild("the page has outgrown its size")


def unseen(model: MentalModel, question: Question) -> list[Recalled]:
    if not model.stale_reasons:
        return []
    found = question.recall(budget="high", max_tokens=1_000_000)
    # The last refresh read its memories at some time during its run, not at its end.
    since = (model.last_refreshed_at or model.created_at) - timedelta(seconds=LONGEST_DEADLINE)
    units = MemoryUnit.objects.filter(pk__in=[memory.id for memory in found], updated_at__gte=since)
    recent, seen = set(units.values_list("pk", flat=True)), set(model.evidence)
    reworded = "changed memories" in model.stale_reasons
    links = Supersession.objects.in_force().filter(old__in=seen, created_at__gte=since)
    replacements = {pk for pair in links.values_list("old", "new") for pk in pair}

    def is_news(rank: int, memory: Recalled) -> bool:
        if memory.id in replacements:
            return True
        if memory.id in seen:
            return reworded and memory.fact_type == "observation" and memory.id in recent
        return memory.id in recent or rank < ALWAYS_NEWS

    return [memory for rank, memory in enumerate(found) if is_news(rank, memory)]
