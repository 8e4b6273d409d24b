"""Excel workbooks. Each sheet that is shown is read as the CSV that Excel would save."""

import csv
import io
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from memory.files.readers.documents import require_small_package
from memory.files.readers.table_rows import table
from memory.files.records import Row
from memory.files.source import Source, needs_files_extra


def workbook(source: Source) -> Iterator[Row]:
    with needs_files_extra(source, "XLSX"):
        import openpyxl

        require_small_package(source)
        book = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
    with closing(book):
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            with io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8", newline="") as text:
                with needs_files_extra(source, "XLSX"):
                    sheet.reset_dimensions()  # Some programs write wrong ones, and rows would be lost.
                    csv.writer(text).writerows(map(shown, row) for row in sheet.iter_rows())
                    text.flush()
                saved = replace(
                    source, name=f"{source.name}, sheet {sheet.title}", stream=text.buffer, encoding="utf-8"
                )
                for place, record in table(saved, delimiters=","):
                    if isinstance(record, dict) and len(sheets) > 1:
                        record = {"context": sheet.title} | record
                    yield f"sheet {sheet.title}, {place}", record
                source.notes += [note for note in saved.notes if note not in source.notes]


def shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{value * 100:.12g}%"
        if set(cell.number_format) == {"0"} and isinstance(value, int):  # A postcode, with its leading zeros.
            return str(value).zfill(len(cell.number_format))
        return f"{value:.15g}"
    return "" if value is None else str(value)
