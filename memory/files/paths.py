"""The files that a command line names: paths, folders and standard input."""

import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from memory.errors import InvalidInput
from memory.files.read import SUFFIXES
from memory.files.source import Source


def sources_at(
    paths: Sequence[str], document_id: str | None, warn: Callable[[str], None], **options: Any
) -> Iterator[Source]:
    """Open each file in turn. Its document id is its full path: a bare name would let
    2025/notes.md replace 2024/notes.md. With several files, `document_id` is a prefix instead.
    """
    owners: dict[str, Path] = {}
    for given in paths or ["-"]:
        if given == "-":
            with seekable(sys.stdin.buffer) as stream:
                yield Source("stdin", stream, document_id, **options)
            continue
        root = Path(given)
        try:
            folder = root.is_dir()
            for path in files_under(root, warn) if folder else [root]:
                name = document_id
                if name is None and path.is_file():  # a pipe's path says nothing about its content
                    name = os.path.abspath(path)
                elif name and (folder or len(paths) > 1):
                    name = (
                        f"{name.rstrip('/')}/{path.relative_to(root if folder else root.parent).as_posix()}"
                    )
                if name in owners:
                    if owners[name].samefile(path):
                        continue
                    raise InvalidInput(f"{owners[name]} and {path} would both be the document {name!r}.")
                if name:
                    owners[name] = path
                with path.open("rb") as file, seekable(file) as stream:
                    yield Source(str(path), stream, name, may_be_empty=folder, **options)
        except OSError as error:
            raise InvalidInput(f"{error.filename or given}: {error.strerror}.") from None


def files_under(folder: Path, warn: Callable[[str], None]) -> Iterator[Path]:
    """Files of known types, by name. Links are not followed: they may lead out of the folder."""
    others: Counter[str] = Counter()
    for parent, folders, names in os.walk(folder, onerror=reraise):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if path.is_symlink():
                others["links"] += 1
            elif path.suffix.lower() in SUFFIXES and path.is_file():
                yield path
            else:
                others[path.suffix.lower() or "without an extension"] += 1
    if others:
        warn(f"{folder}: Left out {', '.join(f'{count} {kind}' for kind, count in others.most_common(10))}.")


def reraise(error: OSError) -> None:
    raise error


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    if stream.seekable() and stream.tell() == 0 and not stream.isatty():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy
