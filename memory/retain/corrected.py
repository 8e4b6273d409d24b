"""A person's correction lasts until the words change, even where the same words now come cut or labelled otherwise."""

import re
from collections.abc import Iterator
from copy import copy
from itertools import accumulate

from memory.models import Passage

SPACE = re.compile(r"\s+")


def with_corrections(old: list[Passage], new: list[Passage]) -> Iterator[tuple[Passage, Passage | None]]:
    """The passages that the document is to have, each with the stored one that must be kept for it."""
    done = 0
    for stored, start, end in same_words(old, new):
        yield from ((passage, None) for passage in new[done:start])
        wanted = [copy(new[start]) for _ in stored]  # With the tags and metadata that were sent.
        for passage, kept in zip(wanted[1:], stored[1:], strict=True):
            passage.starts_item = kept.starts_item
        for passage, kept in zip(wanted, stored, strict=True):
            passage.text = kept.text
        last = new[end - 1].text
        wanted[-1].text = wanted[-1].text.rstrip() + last[len(last.rstrip()) :]
        yield from zip(wanted, stored, strict=True)
        done = end
    yield from ((passage, None) for passage in new[done:])


def same_words(old: list[Passage], new: list[Passage]) -> Iterator[tuple[list[Passage], int, int]]:
    """For a corrected passage with no twin: the shortest run around it, and the slice of `new` that says the same."""
    sent, known = ({passage.spoken_text for passage in side} for side in (new, old))
    if not (alone := [n for n, one in enumerate(old) if one.corrected and one.spoken_text not in sent]):
        return
    before, now = ([SPACE.sub("", passage.text) for passage in side] for side in (old, new))
    text, offsets = "".join(now), [0, *accumulate(map(len, now))]
    cuts = {offset: number for number, offset in enumerate(offsets)}
    words = (len(SPACE.sub("", passage.said)) for passage in new)
    # A run may also open after the name of a speaker, which the stored passage lacked.
    openings = {offsets[number + 1] - length: number for number, length in enumerate(words)} | cuts
    used = done = 0
    for number in alone:
        for found in re.finditer(re.escape(before[number]), text) if number >= used else ():
            first, last, (start, end) = number, number + 1, found.span()
            while start not in openings and first > used and text.endswith(before[first - 1], 0, start):
                first, start = first - 1, start - len(before[first - 1])
            while end not in cuts and last < len(old) and text.startswith(before[last], end):
                last, end = last + 1, end + len(before[last])
            if openings.get(start, -1) >= done and end in cuts:
                run = new[openings[start] : cuts[end]]
                if any(
                    one.spoken_text not in known and old[number].heading in ("", one.heading) for one in run
                ):
                    yield old[first:last], openings[start], cuts[end]
                    used, done = last, cuts[end]
                    break
