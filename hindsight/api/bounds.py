"""Refusing JSON that is too deep or too long before it is parsed, which takes many times its size in memory."""

import re

from memory.errors import InvalidInput

MAX_NESTING = 64
MAX_VALUES = 1_000_000
MAX_ENTRIES = 50_000  # of one array or object
# The next bracket or comma that is outside a string, or the end.
NEXT_MARK = re.compile(rb'(?:[^"\[\]{},]++|"(?:[^"\\]++|\\.?)*+"?)*+(.?)', re.DOTALL)


def too_deep(name: str) -> InvalidInput:
    return InvalidInput(f"{name} is nested more than {MAX_NESTING} levels deep.")


def check_size(text: bytes, name: str) -> None:
    if sum(map(text.count, b",[{")) < MAX_ENTRIES:
        return
    enclosing: list[int] = []
    entries = values = 0
    for match in NEXT_MARK.finditer(text):
        mark = match[1]
        if mark == b",":
            entries += 1
        elif mark in (b"[", b"{"):
            enclosing.append(entries)
            entries = 1
        elif enclosing:
            entries = enclosing.pop()
            continue
        else:
            return  # The end, or a stray bracket at which the parser will stop too.
        values += 1
        if entries > MAX_ENTRIES or values > MAX_VALUES:
            raise InvalidInput(
                f"{name} holds more than {MAX_ENTRIES:,} values in one array or object, "
                f"or more than {MAX_VALUES:,} values in all."
            )
        if len(enclosing) > MAX_NESTING:
            raise too_deep(name)
