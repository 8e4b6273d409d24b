"""Reading an archive's lines. One that is too long is refused before it is in memory."""

import gzip
import json
import tempfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from memory.errors import InvalidInput

MAX_LINE_BYTES = 32_000_000
# A queued retain is one line, with the text and metadata of all its items.
RETAIN_LINE, MAX_RETAIN_BYTES = b'{"table": "unfinished_retain"', 500_000_000
BLOCK_BYTES = 1_000_000
UNCHANGED = "Nothing was imported."
Row = dict[str, Any]


def read_lines(stream: IO[bytes]) -> Iterator[tuple[Row, int]]:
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
