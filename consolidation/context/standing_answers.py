"""The mental models that bear on a request, as sections of a block."""

import math
import operator
import re
from functools import reduce

from django.db.models import Q

from consolidation.models import MentalModel
from memory.models import MemoryUnit, Supersession
from memory.recall.ranking import Ranking
from memory.recall.search import Search
from memory.text.credentials import masked
from memory.text.words import count_tokens

HEADING = "*Extractive digest: quoted from memory, best match first.*\n"
MODELS_CHECKED, MODELS_SHOWN = 6, 2
# A model bears on the request if it rests on a memory that is this likely to be needed.
LEAST_CHANCE = 0.05


def relevant_models(search: Search, ranking: Ranking) -> list[MentalModel]:
    """Those that rest most on the best memories, and least on others."""
    least = 0 if ranking.query.asks_about_person else LEAST_CHANCE
    chances = {
        unit.pk: p for unit, p in zip(ranking.units, ranking.chances.tolist(), strict=True) if p >= least
    }
    if not chances or not ranking.corpus.has_rows(MentalModel):
        return []
    in_scope = reduce(operator.or_, (Q(scope.tagged(), bank=bank) for bank, scope in search.scopes.items()))
    models = MentalModel.objects.filter(in_scope, evidence__overlap=list(chances)).exclude(content="")
    if search.as_of:
        models = models.filter(last_refreshed_at__lte=search.as_of)
    worth = {
        pk: sum(chances.get(each, 0) for each in evidence) / math.sqrt(len(evidence))
        for pk, evidence in models.values_list("pk", "evidence")
    }
    if not (best := sorted(worth, key=worth.__getitem__, reverse=True)[:MODELS_CHECKED]):
        return []
    found = sorted(models.with_staleness().filter(pk__in=best), key=lambda model: -worth[model.pk])
    return [model for model in found if may_be_quoted(model, search)][:MODELS_SHOWN]


def may_be_quoted(model: MentalModel, search: Search) -> bool:
    """Whatever its tags, the asker must see all that it rests on, and none of that may be outdated."""
    reasons = model.stale_reasons
    sound = MemoryUnit.objects.visible(model.bank_id, search.scopes[model.bank_id]).filter(
        pk__in=model.evidence
    )
    if search.metadata:
        sound = sound.filter(metadata__contains=search.metadata)
    if search.as_of:
        sound = sound.filter(mentioned_at__lte=search.as_of)
    if reasons:
        sound = sound.filter(updated_at__lte=model.last_refreshed_at)
        replaced = Supersession.objects.in_force().filter(created_at__gt=model.last_refreshed_at)
        sound = sound.exclude(successor_links__in=replaced)
    answered = "edited question" not in reasons
    return answered and bool(model.evidence) and sound.count() == len(set(model.evidence))


def section(model: MentalModel, name: str, said: str, room: int) -> str:
    """Its title and those of its lines that fit and are not `said` already. Empty if there are none."""
    title = f"\n\n{' '.join(name.split())} (as of {model.last_refreshed_at:%Y-%m-%d}):"
    text = title
    for block in blocks(model):
        longer = "\n".join([text, *block])
        if block[0].removeprefix("- ") not in said and count_tokens(longer) <= room:
            text = longer
    return "" if text == title else text


def blocks(model: MentalModel) -> list[list[str]]:
    """Its lines, each with the indented ones under it. A digest's read as the memories' own do."""
    text = masked(model.content)
    if model.extractive:
        text = re.sub(r"\\(.)", r"\1", text.removeprefix(HEADING))
    found: list[list[str]] = []
    for line in filter(str.strip, text.splitlines()):
        if found and line[0].isspace():
            found[-1].append(line)
        else:
            found.append([line])
    return found
