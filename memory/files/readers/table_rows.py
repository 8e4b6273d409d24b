"""Records from CSV, as spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from memory.errors import InvalidInput
from memory.files.records import FIELDS, Record, Row, key_of, names_of, split_fields
from memory.files.source import MAX_CHARACTERS, Source

DELIMITERS = ",;\t|"
SAMPLE_LINES = 200
FIGURE = re.compile(r"\D{0,4}\d[\d., ']*\D{0,12}")
TOTAL = re.compile(
    r"(?i)(?:(?:grand|sub)[ -]?)?(?:totals?|sum|summe|gesamt\w*|totaal|totale|razem|итого|всего|合计|总计)\b"
    r"(?: \w+){0,2}:?"
)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: list[str]
    line: int
    rows_above: int
    likelihood: tuple[float, ...]


def table(source: Source, delimiters: str = DELIMITERS) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    sample = list(islice(source.lines(), SAMPLE_LINES))
    layouts = [layout for delimiter in delimiters if (layout := try_layout(source, sample, delimiter))]
    if not layouts:
        if "".join(sample).strip(DELIMITERS + " \n"):
            raise source.error("No header row can be read. Look for a stray quote at the top.")
        return
    layout = max(layouts, key=lambda layout: layout.likelihood)
    if layout.rows_above:
        source.note(f"Took line {layout.line} as the header and left out what stands above it.")
    header = distinct(layout.header)
    for name in filter(None, source.fields.values()):
        if key_of(name) not in header:
            raise source.error(f"There is no column {name!r}. The columns are {', '.join(header)}.")
    content = [name for name in names_of("content", source.fields) if name in header]
    if len(first := list(islice(read(source, source.lines(), layout.delimiter), 2))) == 1:
        yield from only_row(*first[0], source)
    for line, cells in read(source, source.lines(), layout.delimiter):
        if line <= layout.line or list(map(key_of, cells)) == layout.header:
            continue
        if is_total(cells) and content:
            source.note(f"Left out the total on line {line}.")
        elif len(cells) > len(header):
            cause = f"The row has {len(cells)} cells and the header has {len(header)}."
            yield f"line {line}", InvalidInput(f"{cause} Quote any text that holds {layout.delimiter!r}.")
        else:
            record = dict(zip(header, cells, strict=False))
            record |= {name: "" for name in content if name not in record}
            if is_total(cells):  # The word may stand in the column of dates.
                label = next(name for name in record if record[name])
                record = {"row": record.pop(label)} | record
            yield f"line {line}", record if content else spelled_out(record, source)


def only_row(line: int, cells: list[str], source: Source) -> Iterator[Row]:
    if any(key_of(cell) in names_of(field, source.fields) for cell in cells for field in FIELDS):
        source.note("It has a header and no rows below it.")
    else:
        source.note("It has one row and no header, so that row is kept as it stands.")
        yield f"line {line}", {"content": "; ".join(filter(None, cells))}


def is_total(cells: list[str]) -> bool:
    """Its first cell says so, and the others are figures."""
    label, *others = filter(None, cells)
    return bool(others) and bool(TOTAL.fullmatch(label)) and all(map(FIGURE.fullmatch, others))


def read(source: Source, lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its first line and without its empty last cells."""
    # Unless it is strict, csv lets one unclosed quote swallow every row below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and cells != ["```"]:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(f"This is not valid CSV ({error}). Check the quotes.", f"line {line}") from None


def try_layout(source: Source, sample: list[str], delimiter: str) -> Layout | None:
    """Find the header under one delimiter. `csv.Sniffer` is misled by titles and by prose in the cells."""
    rows: list[tuple[int, list[str]]] = []
    with suppress(InvalidInput):  # the sample may end inside a quoted cell
        rows.extend(read(source, sample, delimiter))
    if not rows:
        return None
    widths = Counter(len(cells) for _, cells in rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    keys = [[key_of(cell) for cell in cells] for _, cells in rows]
    content = set(names_of("content", source.fields))
    wide = [at for at, row in enumerate(keys) if len(row) >= usual]
    # A lower row is the header only where something sets it apart: "text" may well be a value.
    named = [
        at
        for at in wide
        if content & set(keys[at])
        and (at == wide[0] or "" in keys[at - 1] or "content" in keys[at] or after_gap(sample, rows[at][0]))
    ]
    at = (named or wide)[0]
    if not named and "" in keys[at][1:] and at + 1 in wide and all(map(is_name, keys[at + 1])):
        at += 1  # group names stand above the column names
    header = keys[at]
    known = sum(any(name in header for name in names_of(field, source.fields)) for field in FIELDS)
    fitting = sum(len(row) == len(header) for row in keys[at:]) / len(keys)
    return Layout(delimiter, header, rows[at][0], at, (known, len(header) > 1, fitting, len(header)))


def is_name(cell: str) -> bool:
    return cell[:1].isalpha()


def after_gap(sample: list[str], line: int) -> bool:
    return not sample[line - 2].strip(DELIMITERS + " \n")


def distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    taken = {""}
    for number, name in enumerate(header, 1):
        names.append(f"{name or 'column'}_{number}" if name in taken else name)
        taken.add(names[-1])
    return names


def spelled_out(record: Record, source: Source) -> Record:
    """In a table with no content column the row itself is what is remembered."""
    source.note("No column is called content, so each whole row is kept. See --field content=NAME.")
    # With no words to speak, a role is somebody's job.
    _, rest = split_fields(record, {"speaker": "", **source.fields})
    shown = {
        name: value for name, value in record.items() if name in rest or "→" in value
    }  # A range has an end.
    content = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in shown.items())
    return {name: value for name, value in record.items() if name not in rest} | {"content": content}
