"""Where no link says so: how likely it is that the later of two good answers is the one that holds.

It only changes their order. Nothing is marked or stored.
"""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from memory.kinds import Intent
from memory.recall.candidates import Candidate
from memory.recall.query import Query
from memory.text.roles import ASSISTANT, USER, role_of_speaker

# Written by `training/changes/later.py`: what each feature adds to the log odds.
WEIGHTS_FILE = Path(__file__).with_name("later.json")
WEIGHTS = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
LEADERS, CHALLENGERS = 3, 8
RECALLING = 0.4
LONG_TEXT = 100  # Characters.
NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")


def later_answers(units: list[Candidate], query: Query, scores: np.ndarray) -> list[tuple[int, int]]:
    """(old, new) by their places in `units`."""
    return [
        pair
        for pair, found in challenges(units, query, scores)
        if sum(weight * found[name] for name, weight in WEIGHTS.items()) > 0
    ]


def challenges(
    units: list[Candidate], query: Query, scores: np.ndarray
) -> Iterator[tuple[tuple[int, int], dict[str, float]]]:
    """Each of the best candidates with each later one that is close behind, or that the judge had doubts about."""
    best = np.argsort(-scores).tolist()
    # A request for help has no one answer, of which a later one could be the update.
    challengers = CHALLENGERS if query.intent[Intent.RECALL] > RECALLING else 0
    for rank, old in enumerate(best[:LEADERS]):
        doubts = dict(units[old].maybe_replaced_by)
        if units[old].ever_replaced and not (doubts or units[old].outdated):
            continue  # A link, or a person who undid one, has settled it.
        for behind, new in enumerate(best[rank + 1 :]):
            if units[new].id in doubts or (behind < challengers and follows(units[old], units[new])):
                lead = float(scores[old] - scores[new])
                yield (old, new), features(units[old], units[new], query, lead, doubts.get(units[new].id, 0))


def follows(old: Candidate, new: Candidate) -> bool:
    """Short texts are left to the judge, which has read them whole."""
    if min(len(old.text), len(new.text)) < LONG_TEXT or new.id in old.leads_to:
        return False
    # The weights were fitted on a user's words to an assistant. Among named people they put wrong turns first.
    fitted = old.role != ASSISTANT and (not old.speaker or role_of_speaker(old.speaker) == USER)
    same_source = fitted and (old.bank_id, old.speaker) == (new.bank_id, new.speaker)
    return same_source and new.mentioned > old.mentioned and old.fingerprint != new.fingerprint


def features(old: Candidate, new: Candidate, query: Query, lead: float, doubt: float) -> dict[str, float]:
    before, after = (set(NUMBER.findall(unit.text)) for unit in (old, new))
    lost = sum(ours for ours, theirs in zip(old.term_scores, new.term_scores, strict=True) if not theirs)
    long = min(len(old.text), len(new.text)) >= LONG_TEXT
    return {
        "always": 1,
        "lead of the earlier": math.log1p(lead),
        "the judge's doubt": doubt,
        "keywords that the later lacks": lost / (sum(old.term_scores) or 1),
        "long": long,
        "another number, if long": long and bool(after - before),
        "asks about an event, if long": long * float(query.intent[Intent.EVENT]),
    }
