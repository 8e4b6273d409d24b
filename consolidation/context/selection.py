"""Filling a budget with entries. An old value never stands without its successor, nor a reply without its question."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from consolidation.context.excerpts import LIKELY, Excerpts, Span, overlaps, replaced_in, still_true
from consolidation.context.wording import Entry, Quote, Wording
from memory.api import Recalled
from memory.index.statements import ONESELF
from memory.recall.ranking import Ranking
from memory.text.words import count_tokens, keywords

MAX_EARLIER = 3
NO_ROOM = "There was no room for it."


# The parts of a block, in their order, by their headings.
EVIDENCE, PROFILE, BACKGROUND = "", "Standing preferences and constraints:", "Also known:"
SECTIONS = (EVIDENCE, PROFILE, BACKGROUND)


class Selection:
    """Candidates go by their places in the ranking's `units`."""

    def __init__(self, ranking: Ranking, wording: Wording, room: int, limit: int | None = None) -> None:
        self.ranking, self.units, self.wording = ranking, ranking.units, wording
        self.room, self.limit, self.used = room, limit, 0
        self.entries: dict[int, Entry] = {}
        self.sections: dict[int, str] = {}
        self.texts: dict[int, str] = {}
        self.reasons: dict[int, str] = {}  # Why each was included or left out.
        self.too_long: list[int] = []
        self.places = {unit.id: number for number, unit in enumerate(self.units)}
        self.at = {(unit.document, unit.position): number for number, unit in enumerate(self.units)}
        self.excerpts = cache(lambda number: Excerpts(self.units[number], ranking.query))

    def add(self, number: int, spans: Sequence[Span], section: str, reason: str) -> bool:
        """Quote these sentences, if they fit. Those that were replaced go under what replaced them."""
        unit, done = self.units[number], False
        if unit.successor:
            return self.add_earlier(unit.successor, Quote(unit, tuple(spans)), section, reason)
        if current := still_true(spans, unit):
            done = self.add_current(number, current, section, reason)
        for part in unit.outdated:
            touched = (span for span in spans if overlaps(span, part))
            if old := tuple((part.start, part.end) if span in current else span for span in touched):
                done |= self.add_earlier(str(part.superseded_by), Quote(unit, old), section, reason)
        return done

    def add_current(self, number: int, spans: Sequence[Span], section: str, reason: str) -> bool:
        if (other := self.stand_in(number)) != number:
            if other in self.entries:
                return True
            number, spans = other, self.excerpts(other).spans
        return self.store(number, self.widened(number, spans), section, reason)

    def add_earlier(self, successor: str, old: Quote, section: str, reason: str) -> bool:
        own, head = self.places[old.unit.id], self.latest(successor, old)
        if head is None:
            self.reasons.setdefault(own, "It was replaced by a memory that this search cannot see.")
            return False
        if head not in self.entries:
            spans = still_true(self.excerpts(head).full(), self.units[head])
            if not self.add_current(head, spans or self.excerpts(head).spans, section, reason):
                return False
        entry = self.entries[head]
        if any(quote.unit.fingerprint == old.unit.fingerprint for quote in entry.quotes):
            return True
        earlier = sorted([*entry.earlier, old], key=lambda quote: -quote.unit.mentioned)[:MAX_EARLIER]
        if self.store(head, replace(entry, earlier=tuple(earlier)), section, reason) and old in earlier:
            self.reasons[own] = "It is shown under what replaced it."
        return True

    def latest(self, pk: str, old: Quote) -> int | None:
        """The end of the chain from `pk`, which replaced `old`, if it is in reach."""
        for _ in self.units:
            if pk not in self.places or not (later := self.following(self.places[pk], old)):
                break
            pk = later
        return self.stand_in(self.places[pk]) if pk in self.places else None

    def following(self, number: int, old: Quote) -> str | None:
        """What in turn replaced it, or that statement of it which shares most words with `old`."""
        unit = self.units[number]
        if unit.successor:
            return next((each for each in reversed(unit.leads_to) if each in self.places), unit.successor)
        if not unit.outdated:
            return None
        fates: dict[Span, str | None] = {
            (part.start, part.end): str(part.superseded_by) for part in unit.outdated
        }
        fates |= dict.fromkeys(span for span in self.excerpts(number).spans if not replaced_in(span, unit))
        words = {word for span in old.spans for word in keywords(old.unit.text[slice(*span)])}
        later = fates[max(fates, key=lambda span: len(words.intersection(keywords(unit.text[slice(*span)]))))]
        return later if later in self.places else None

    def stand_in(self, number: int) -> int:
        """The entry that already says the same, or an observation that rests on it; else itself."""
        if number in self.entries:
            return number
        mark = None if self.is_reply(number) else self.units[number].fingerprint
        same = (other for other in self.entries if mark is not None and self.units[other].fingerprint == mark)
        observations = (
            other for other in self.ranking.covered_by.get(number, ()) if not self.units[other].successor
        )
        if (other := next(chain(same, observations), number)) != number:
            self.reasons.setdefault(number, "Another line says the same.")
        return other

    def widened(self, number: int, spans: Sequence[Span]) -> Entry:
        unit = self.units[number]
        if known := self.entries.get(number):
            return replace(known, quote=Quote(unit, tuple(sorted({*spans, *known.quote.spans}))))
        before = self.at.get((unit.document, unit.position - 1))
        answers = before is not None and self.units[before].speaker != unit.speaker and self.is_reply(number)
        if before is None or not answers or self.units[before].successor:
            return Entry(Quote(unit, tuple(spans)))
        self.reasons.setdefault(before, "It is shown with the short reply to it.")
        return Entry(
            Quote(unit, tuple(spans)), Quote(self.units[before], tuple(self.excerpts(before).question()))
        )

    def is_reply(self, number: int) -> bool:
        """Whether it makes sense only after the turn before it."""
        said = self.ranking.said
        stands_alone = said.disclosure[number] > LIKELY and ONESELF.search(self.units[number].text)
        return max(said.short_reply[number], said.short_answer[number]) > LIKELY and not stands_alone

    def store(self, number: int, entry: Entry, section: str, reason: str) -> bool:
        is_new = number not in self.entries
        if not is_new and entry == self.entries[number]:
            return True
        text = self.wording.lines(entry)
        if is_new and text in self.texts.values():
            self.reasons[number] = "Another line says the same."
            return False
        cost = count_tokens(f"{text}\n") - (0 if is_new else count_tokens(f"{self.texts[number]}\n"))
        if is_new and section and section not in self.sections.values():
            cost += count_tokens(f"\n{section}\n")
        if self.used + cost > self.room or (is_new and len(self.entries) == self.limit):
            if is_new:
                self.reasons[number] = NO_ROOM
                self.too_long.append(number)
            return False
        if is_new:
            self.sections[number], self.reasons[number] = section, reason
        self.entries[number], self.texts[number] = entry, text
        self.used += cost
        return True

    def in_order(self, section: str) -> list[int]:
        """The turns of one chat stand together, where the best of them stood, in the order in which they were said."""
        groups = defaultdict(list)
        for number in self.ranking.order:
            if self.sections.get(number) == section:
                unit = self.units[number]
                groups[unit.document if unit.speaker and unit.document else unit.id].append(number)
        return [number for group in groups.values() for number in sorted(group)]

    def text(self) -> str:
        parts = (
            "\n".join([section, *(self.texts[number] for number in numbers)]).strip()
            for section in SECTIONS
            if (numbers := self.in_order(section))
        )
        return "\n\n".join(parts)

    def quoted(self) -> list[int]:
        """In the order of `text`."""
        entries = (self.entries[number] for section in SECTIONS for number in self.in_order(section))
        return list(dict.fromkeys(self.places[quote.unit.id] for entry in entries for quote in entry.quotes))

    def memories(self) -> list[Recalled]:
        return self.ranking.results(self.quoted())
