"""An archive is gzipped JSON Lines: a header, a line for each row, and a closing line that counts them."""

import gzip
import json
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import IO, Any

from consolidation.archive.tables import FORMAT, TABLES, VERSION
from memory.errors import InvalidInput
from memory.inputs.values import quoted

MAX_LINE_BYTES = 32_000_000
# A queued retain is one line, with the text and metadata of all its items.
RETAIN_LINE, MAX_RETAIN_BYTES = b'{"table": "unfinished_retain"', 500_000_000
BLOCK_BYTES = 1_000_000
UNCHANGED = "Nothing was imported."
Row = dict[str, Any]
Rows = Iterator[tuple[Row, int]]  # Each with the length of its line.


def write_archive(stream: IO[bytes], header: Row, rows: Iterable[Row]) -> dict[str, int]:
    counts = dict.fromkeys([table.name for table in TABLES], 0)
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream) as archive:

        def write(line: Row) -> None:
            archive.write(json.dumps(line, default=spelled, ensure_ascii=False).encode() + b"\n")

        write(header)
        for row in rows:
            write(row)
            counts[row["table"]] += 1
        write({"table": "end", "rows": counts})
    return counts


def spelled(value: Any) -> str:
    """Django's own encoder would cut microseconds off, by which writes are ordered."""
    return value.isoformat() if isinstance(value, datetime) else str(value)


def read_archive(stream: IO[bytes], most_bytes: float = float("inf")) -> tuple[Row, Rows]:
    """Its header and its rows. They end without an error only if the archive is whole."""
    lines = read_lines(stream)
    header, _ = next(lines, ({}, 0))
    if header.get("format") != FORMAT:
        raise InvalidInput(f"The file is not an archive from hindsight_export. {UNCHANGED}")
    if header.get("version") not in range(1, VERSION + 1):
        raise InvalidInput(
            f"The archive has version {quoted(header.get('version'))}, and this release reads up to "
            f"{VERSION}. Upgrade django-hindsight."
        )
    return header, counted(lines, most_bytes)


def counted(lines: Rows, most_bytes: float) -> Rows:
    counts: Counter[str] = Counter()
    for row, length in lines:
        if (most_bytes := most_bytes - length) < 0:
            raise InvalidInput(f"The archive is too large to upload. Use hindsight_import. {UNCHANGED}")
        if row["table"] == "end":
            # Reading past the last line is what makes gzip compare its checksum.
            if next(lines, None) or counts != Counter(row["rows"]) or counts["bank"] != 1:
                raise InvalidInput(f"The archive's rows do not match its closing line. {UNCHANGED}")
            return
        counts[row["table"]] += 1
        yield row, length
    raise InvalidInput(f"The archive is truncated. {UNCHANGED}")


def read_lines(stream: IO[bytes]) -> Rows:
    with gzip.GzipFile(fileobj=stream, mode="rb") as archive:
        try:
            while line := read_line(archive):
                if not isinstance(row := json.loads(line), dict):
                    raise ValueError("a line is not an object")
                yield row, len(line)
        except EOFError:
            raise InvalidInput(f"The archive is truncated. {UNCHANGED}") from None
        except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError) as error:
            raise InvalidInput(
                f"The file is damaged, or is not from hindsight_export ({error}). {UNCHANGED}"
            ) from None


def read_line(archive: gzip.GzipFile) -> bytes:
    """One that is too long is refused before it is in memory."""
    block = archive.readline(BLOCK_BYTES)
    if len(block) < BLOCK_BYTES:
        return block
    limit = MAX_RETAIN_BYTES if block.startswith(RETAIN_LINE) else MAX_LINE_BYTES
    with tempfile.TemporaryFile() as line:
        line.write(block)
        while not block.endswith(b"\n") and (block := archive.readline(BLOCK_BYTES)):
            line.write(block)
            if line.tell() > limit:
                raise ValueError(f"a line is longer than {limit // 10**6} MB")
        line.seek(0)
        return line.read()
