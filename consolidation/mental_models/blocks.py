"""A Markdown page as labelled blocks, and edits that leave every other byte of it alone."""

import re
from typing import Literal

from markdown_it import MarkdownIt

from memory.errors import BadReply
from memory.providers.llm.replies import Shape

LINE_START = re.compile(r"\A|\r\n?|\n")
LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
TOP = "b0"


class Edit(Shape):
    op: Literal["replace", "insert_after", "delete"]
    block: str
    text: str = ""


class Edits(Shape):
    edits: list[Edit]


def split(page: str) -> dict[str, str]:
    """Headings, paragraphs, list items, tables and code, each with the space after it. They join up exactly."""
    lines = [match.end() for match in LINE_START.finditer(page)]
    starts = {
        lines[token.map[0]]
        for token in MarkdownIt().enable("table").parse(page)
        if token.map and (token.level == 0 or (token.level == 1 and token.type == "list_item_open"))
    }
    cuts = [0, *sorted(starts)[1:], len(page)]
    return {f"b{n}": page[cuts[n - 1] : cuts[n]] for n in range(1, len(cuts))}


def apply(blocks: dict[str, str], edits: list[Edit]) -> str:
    changed: dict[str, str] = {}
    inserted: dict[str, list[str]] = {}
    for edit in edits:
        if edit.block not in blocks and (edit.block, edit.op) != (TOP, "insert_after"):
            raise BadReply("An edit names a block that the page does not have.")
        if edit.op != "delete" and not edit.text:
            raise BadReply("An edit has no text.")
        if edit.op == "insert_after":
            inserted.setdefault(edit.block, []).append(edit.text)
        elif edit.block in changed:
            raise BadReply("A block is edited twice.")
        else:
            changed[edit.block] = edit.text if edit.op == "replace" else ""

    page, joined = "", True  # `joined`: the page so far ends as it did before the block that comes next.
    for label, block in {TOP: "", **blocks}.items():
        if changed.get(label) == "":
            joined = False
        elif block:
            text = changed[label] + block[len(block.rstrip()) :] if label in changed else block
            page, joined = page + ("" if joined else gap(page, text)) + text, True
        for text in inserted.get(label, ()):
            page, joined = page + gap(page, text) + text, False
    if not page.strip():
        raise BadReply("The edits would leave the page empty.")
    return page


def gap(page: str, text: str) -> str:
    """The line breaks that keep `text` from running into the end of `page`."""
    if not page.strip():
        return ""
    in_list = LIST_ITEM.match(text) and LIST_ITEM.match(page.rstrip().rpartition("\n")[2])
    return "\n" * ((1 if in_list else 2) - page[len(page.rstrip()) :].count("\n"))
