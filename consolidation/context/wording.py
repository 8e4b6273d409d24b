"""How a memory reads in a prompt or a digest: who said it, its words, and when."""

import re
from dataclasses import dataclass, field

from consolidation.context.excerpts import Span, holds, replaced_in
from memory.recall.candidates import Candidate
from memory.text.credentials import BLANK, MASK, blanked

# What would turn a quotation into links, images, markup or a block of its own.
MARKDOWN = re.compile(r"[\\`*\[<]|^[#>+~=-]|(?<=^\d)[.)](?= )|(?<!\w)_")
# A name such as "handbook.md" tells the reader something. A path, or an id that a program made, does not.
PLAIN_NAME = re.compile(r"(?:.*[/\\])?((?:[^\W\d]|[ .-]){1,40})(?:#.*)?")
GAP = " … "
BLANKS = re.compile(f"{BLANK}+(?:{GAP}{BLANK}+)*")
# A clause that was replaced, in a sentence of which the rest holds.
REPLACED = "(no longer so: {})"


@dataclass(frozen=True)
class Quote:
    unit: Candidate
    spans: tuple[Span, ...]

    def words(self) -> str:
        unit = self.unit
        text = blanked(unit.text)  # Before it is cut, since a credential may span sentences.
        name = f"{unit.speaker}: " if unit.speaker and text.startswith(f"{unit.speaker}:") else ""
        parts, at = [], self.spans[0][0]
        for span in self.spans:
            parts.append(GAP if text[at : span[0]].strip() else text[at : span[0]])
            at = span[0]
            for start, end in replaced_in(span, unit) if holds(span, unit) else ():
                parts += [text[at:start], REPLACED.format(text[start:end])]
                at = end
            parts.append(text[at : span[1]])
            at = span[1]
        return " ".join(BLANKS.sub(MASK, f"{name}{''.join(parts)}").split())


@dataclass(frozen=True)
class Entry:
    quote: Quote
    asked: Quote | None = None  # What it answers.
    earlier: tuple[Quote, ...] = field(default_factory=tuple)  # What it replaced, latest first.

    @property
    def quotes(self) -> list[Quote]:
        return [self.quote, *filter(None, [self.asked]), *self.earlier]


@dataclass(frozen=True)
class Wording:
    markdown: bool = False  # Markup in a memory is escaped.
    names_banks: bool = False

    def lines(self, entry: Entry) -> str:
        unit = entry.quote.unit
        bank = f"[{self.plain(unit.bank_id)}] " if self.names_banks else ""
        asked = f"{self.plain(entry.asked.words())} / " if entry.asked else ""
        lines = [f"- {bank}{asked}{self.dated(entry.quote)}"]
        return "\n".join([*lines, *(f"  - Earlier: {self.dated(old)}" for old in entry.earlier)])

    def dated(self, quote: Quote) -> str:
        unit, source = quote.unit, ""
        if unit.proof_count > 1:
            source = f"observed {unit.proof_count} times, last on "
        elif not unit.speaker and (name := PLAIN_NAME.fullmatch(unit.document_id or "")):
            source = f"{self.plain(name[1])}, "
        return f"{self.plain(quote.words())} ({source}{unit.said_on.isoformat()})"

    def plain(self, text: str) -> str:
        return MARKDOWN.sub(r"\\\g<0>", text) if self.markdown else text
