"""The files that a command line names: paths, folders and standard input."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

from memory.errors import InvalidInput
from memory.files.bundles import HIDDEN, readable
from memory.files.source import Bundle, Source


def sources_at(
    paths: Sequence[str], document_id: str | None, warn: Callable[[str], None], **options: Any
) -> Iterator[Source]:
    """Open each file in turn. Its document id is its full path: a bare name would let
    2025/notes.md replace 2024/notes.md. With several files, `document_id` is a prefix instead.
    """
    owners: dict[str, Path] = {}
    disk = Bundle(open_file)
    for given in paths or ["-"]:
        if given == "-":
            with seekable(sys.stdin.buffer) as stream:
                yield Source("stdin", stream, document_id, **options)
            continue
        root = Path(given)
        try:
            folder = root.is_dir()
            for path in files_under(root, disk, warn) if folder else [root]:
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
                    source = Source(str(path), stream, name, may_be_empty=folder, **options)
                    source.bundle, source.path = disk, PurePath(os.path.abspath(path))
                    yield source
        except OSError as error:
            raise InvalidInput(f"{error.filename or given}: {error.strerror}.") from None


def open_file(path: PurePath) -> IO[bytes]:
    return Path(path).open("rb")


def files_under(folder: Path, disk: Bundle, warn: Callable[[str], None]) -> list[Path]:
    """Files of known types, by name. Links are not followed: they may lead out of the folder."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=reraise):
        folders[:] = sorted(name for name in folders if not HIDDEN.fullmatch(name))
        found += (Path(parent, name) for name in sorted(names) if not HIDDEN.fullmatch(name))
    files: list[PurePath] = [path for path in found if not path.is_symlink() and path.is_file()]
    chosen = readable(files, disk, lambda note: warn(f"{folder}: {note}"), links=len(found) - len(files))
    return list(map(Path, chosen))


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
