"""What goes into a block, in which order of need: the profile, the evidence, and the rest of a small memory."""

from functools import partial

from consolidation.context.excerpts import LIKELY, STANDING, still_true
from consolidation.context.selection import BACKGROUND, EVIDENCE, NO_ROOM, PROFILE, Selection
from memory.index.statements import DISCLOSING, Personal
from memory.kinds import Kind
from memory.models import Passage
from memory.recall.candidates import Candidate
from memory.recall.gathering import PERSONAL_SHARES
from memory.recall.relevance import WEAK
from memory.text.roles import ASSISTANT, MACHINE_ROLES
from memory.text.words import count_tokens, keywords

# Of the budget. Instructions may take only part of it while constraints wait.
PROFILE_SHARE, INSTRUCTIONS_SHARE = 0.25, 0.15
LINES_SHARE = 0.5  # Of a `limit`.
SURELY, DOUBTFUL_SHARE = 0.85, 0.5
# A memory is quoted if it is this likely to be needed. A larger budget lowers the bar, in proportion.
LEAST_CHANCE, AT_TOKENS = 0.008, 1000
NEAR_THE_BEST = 0.3
# The best few get a longer excerpt.
LEADERS, LEADER_TOKENS, TOKENS = 3, 90, 45
# Room that is left goes to the rest of the sentences of memories that are this likely to be needed.
WORTH_FULL_TEXT = 0.05
# Below this relevance a memory is there by chance, unless it is personal or stands beside a good match.
UNRELATED = 0.15
BESIDE_A_MATCH = 1.0
SMALLEST_LINE = 8
NOTHING_SAID = 0.7
LASTING = [Kind.FACT, *STANDING]
# Where all that is known is wanted, only a memory this likely goes before the person's own statements.
LIKELY_IN_OVERVIEW = 0.15


def add_profile(selection: Selection, own_bank: str) -> None:
    """Instructions and constraints hold whatever was asked. When there are too many, the best ranked go first.

    A turn in another bank than the person's own is someone else's.
    """
    ranking, units, room = selection.ranking, selection.units, selection.room
    kinds = ranking.said.kinds
    turns = [unit for unit in units if unit.speaker and unit.bank_id == own_bank]
    instructs = (kinds[:, Kind.INSTRUCTION] >= SURELY) & (not among_people(turns))
    holds = instructs | (kinds[:, Kind.CONSTRAINT] >= SURELY)
    # A doubtful one needs some bearing on the request, though far less than other memories do.
    holds |= ranking.chances >= DOUBTFUL_SHARE * LEAST_CHANCE
    holds &= [unit.bank_id == own_bank or not unit.speaker for unit in units]
    standing = [n for n in ranking.order if units[n].personal >= Personal.CONSTRAINT and holds[n]]
    instructions = [n for n in standing if instructs[n]]
    limit = selection.limit
    selection.limit = limit and int(LINES_SHARE * limit)
    for numbers, share in [(instructions, INSTRUCTIONS_SHARE), (standing, PROFILE_SHARE)]:
        selection.room = int(share * room)
        for number in numbers:
            spans = still_true(selection.excerpts(number).likely(STANDING), units[number])
            if spans and not units[number].successor:
                selection.add(number, spans, PROFILE, "It is a standing instruction or constraint.")
    selection.room, selection.limit = room, limit


def among_people(turns: list[Candidate]) -> bool:
    """Where people talk to one another, what one tells another to do is not meant for an assistant."""
    voices = {(turn.speaker, turn.role) for turn in turns}
    # The search may have found only one side of a chat.
    if chats := {turn.document for turn in turns if turn.personal == Personal.INSTRUCTION and not turn.role}:
        others = (
            Passage.objects.filter(document__in=chats).exclude(speaker="").exclude(role__in=MACHINE_ROLES)
        )
        voices.update(others.order_by().values_list("speaker", "role").distinct())
    return len({speaker for speaker, _ in voices}) > 1 and all(role != ASSISTANT for _, role in voices)


def add_evidence(selection: Selection) -> None:
    ranking = selection.ranking
    chances, floor = ranking.chances, LEAST_CHANCE * AT_TOKENS / max(selection.room, AT_TOKENS)
    if ranking.relevance.max() >= WEAK:  # Of very many that match alike, each has a small chance.
        floor = min(floor, NEAR_THE_BEST * chances.max())
    if ranking.query.asks_about_person:
        floor = LIKELY_IN_OVERVIEW
    if ranking.relevance.max() < UNRELATED:
        floor = 1
    by_itself = (ranking.relevance >= UNRELATED) | (ranking.said.disclosure > LIKELY)
    related = by_itself | (ranking.signals["neighbours"] >= BESIDE_A_MATCH)
    for place, number in enumerate(ranking.order):
        if chances[number] < floor or not related[number]:
            selection.reasons.setdefault(number, "It is unlikely to bear on the request.")
        elif selection.room - selection.used < SMALLEST_LINE:
            selection.reasons.setdefault(number, NO_ROOM)
        elif (told := telling(selection, number)) is not None:
            spans = selection.excerpts(told).matching(LEADER_TOKENS if place < LEADERS else TOKENS)
            selection.add(told, spans, EVIDENCE, "It bears on the request.")


def telling(selection: Selection, number: int) -> int | None:
    """The candidate, unless it is an assistant's and says nothing. Then the short reply to it, if it has one."""
    said, unit = selection.ranking.said, selection.units[number]
    if not said.assistant[number]:
        asked_before = selection.ranking.features["same question"][number] > NOTHING_SAID
        if not unit.speaker or (said.courtesy[number] < NOTHING_SAID and not asked_before):
            return number
    elif said.empty[number] < LIKELY and not is_lead_in(selection, number):
        return number
    selection.reasons.setdefault(number, "It only greets, asks, introduces, or says that it does not know.")
    reply = selection.at.get((unit.document, unit.position + 1))
    asks = said.kinds[number, Kind.REQUEST] > LIKELY
    return reply if reply is not None and asks and selection.is_reply(reply) else None


def is_lead_in(selection: Selection, number: int) -> bool:
    return selection.units[number].text.endswith(":") and len(selection.excerpts(number).spans) == 1


def add_background(selection: Selection, everything: bool) -> None:
    """What people said besides: with `everything` as much as fits, and otherwise only if all of it does."""
    ranking, units, said = selection.ranking, selection.units, selection.ranking.said
    rest = [
        number for number in ranking.order if not said.assistant[number] and said.empty[number] < NOTHING_SAID
    ]
    personal = [number for number in rest if units[number].personal]
    is_small = len(units) < ranking.depth
    if everything:
        lasting_first = sorted(personal, key=lambda number: -said.kinds[number, LASTING].sum())
        # In a large memory, a turn that discloses nothing is mostly a task or what was pasted for one.
        others = (number for number in rest if is_small or not units[number].speaker)
        wanted = list(dict.fromkeys([*lasting_first, *others]))
    else:
        left = selection.room - selection.used
        whole = [list(filter(partial(tells_unasked, selection), rest))] if is_small else []
        whole += [personal] * has_all_personal(selection)
        sizes = [sum(unquoted_tokens(selection, number) for number in each) for each in whole]
        wanted = next((each for each, size in zip(whole, sizes, strict=True) if size <= left), [])
    section = EVIDENCE if everything else BACKGROUND
    for number in wanted:
        excerpts = selection.excerpts(number)
        spans = excerpts.likely(DISCLOSING) if units[number].personal else excerpts.full()
        reason = (
            "The request is about all that is known."
            if everything
            else "The memory is small enough to give whole."
        )
        selection.add(number, spans or excerpts.spans, section, reason)


def tells_unasked(selection: Selection, number: int) -> bool:
    """A note of one word, such as a placeholder, tells nothing unless it is asked for."""
    unit = selection.units[number]
    return bool(unit.personal) or len(keywords(unit.text)) > 1


def unquoted_tokens(selection: Selection, number: int) -> int:
    whole = count_tokens(selection.units[number].text) + SMALLEST_LINE
    return max(whole - count_tokens(selection.texts.get(number, "")), 0)


def has_all_personal(selection: Selection) -> bool:
    """Whether no search among what people said of themselves was cut short."""
    levels = [unit.personal for unit in selection.units]
    depth = selection.ranking.depth
    return all(levels.count(level) < round(share * depth) for level, share in PERSONAL_SHARES.items())


def add_full_texts(selection: Selection, everything: bool = False) -> None:
    chances = selection.ranking.chances
    for number in selection.ranking.order:
        if number in selection.entries and (everything or chances[number] >= WORTH_FULL_TEXT):
            spans = still_true(selection.excerpts(number).full(), selection.units[number])
            selection.add_current(number, spans, EVIDENCE, "")
