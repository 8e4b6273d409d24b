"""Folders and zips: which of their files are read, and unpacking a zip within limits."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePath, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from memory.errors import InvalidInput
from memory.files.formats import JSON_EXPORTS, SUFFIXES, format_of
from memory.files.readers.documents import NOTION_ID
from memory.files.source import Bundle, Source
from memory.files.unreadable import OTHER_PROGRAMS

MAX_ENTRIES = 100_000
MAX_UNPACKED_BYTES = 2_000_000_000
# Text packs to about a tenth. The floor spares small files, which may pack far better.
MAX_RATIO, RATIO_FLOOR = 200, 50_000_000
IN_MEMORY_BYTES = 1_000_000
CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json|messages\.json|message_\d+\.json")
# Google and Meta have a folder for each chat in one of these, and the account's data around that.
CHAT_FOLDERS = ("Groups", "inbox")
VIEWERS = ("chat.html", "archive_browser.html")
# What a zip's maker, an office program or Claude Code leaves beside the files that matter.
HIDDEN = re.compile(r"\.(?!\.$).*|~\$.*|__MACOSX")
SESSION_EXTRAS = re.compile(r"(?:^|/)(?:sessions-index\.json|[0-9a-f-]{36}/(?:subagents|tool-results)/.*)$")


def readable(
    paths: list[PurePath], bundle: Bundle, note: Callable[[str], None], links: int = 0
) -> list[PurePath]:
    """The files of known types, less the account data and the viewer that come with an export."""
    roots = export_roots(paths, bundle)
    trees = {root.parent.parent for root in roots if root.parent.name in CHAT_FOLDERS}
    # Notion writes a database twice: as its view shows it, and whole.
    views = {
        path.with_name(path.name.replace("_all.csv", ".csv")) for path in paths if path.match("*_all.csv")
    }
    chosen, others = [], Counter({"links": links})
    for path in paths:
        suffix = path.suffix.lower()
        beside = path.parent in roots or not trees.isdisjoint(path.parents)
        beside = (beside and suffix == ".json") or (bool(roots) and path.name in VIEWERS)
        beside = beside or (path in views and bool(NOTION_ID.search(path.stem)))
        if suffix not in SUFFIXES and path.name != "mbox":  # Apple Mail exports a folder that holds `mbox`.
            others[suffix or "without an extension"] += 1
        elif (beside and not is_export(path, bundle)) or SESSION_EXTRAS.search(path.as_posix()):
            others[path.name if beside else "of a session's working files"] += 1
        else:
            chosen.append(path)
    if others := +others:
        note(f"Left out {', '.join(f'{count} {kind}' for kind, count in others.most_common(10))}.")
    return chosen


def export_roots(paths: list[PurePath], bundle: Bundle) -> set[PurePath]:
    """The top folders of exports from ChatGPT, Claude.ai and Slack, and those of Google's and Meta's chats."""
    present = set(paths)
    return {
        path.parent
        for path in paths
        if (path.name == "channels.json" and path.with_name("users.json") in present)
        or (CONVERSATIONS.fullmatch(path.name) and is_export(path, bundle))
    }


def is_export(path: PurePath, bundle: Bundle) -> bool:
    with suppress(InvalidInput):
        return any(format_of(source) in JSON_EXPORTS for source in bundle.source(path))
    return False


def is_zip(source: Source) -> bool:
    if source.suffix == ".zip":
        return True
    return (
        not source.format
        and source.suffix not in {*SUFFIXES, *OTHER_PROGRAMS}
        and source.starts_with(b"PK\x03\x04")
    )


def unzipped(
    source: Source, on_bad_file: Callable[[InvalidInput], None], share: int | None = None
) -> Iterator[Source]:
    """Each file in turn. An entry's name is only ever a label: nothing is written under it.

    A zip of nothing but zips, as Notion makes, is opened one level deep. Each has a `share` of its limit.
    """
    try:
        archive = ZipFile(source.stream)
    except (BadZipFile, ValueError, NotImplementedError, OSError) as error:
        raise source.error(f"This cannot be read as a zip ({error}). Was it downloaded whole?") from None
    if len(archive.filelist) > MAX_ENTRIES:
        raise source.error(
            f"The zip has {len(archive.filelist):,} entries; the limit is {MAX_ENTRIES:,}. Unpack it."
        )
    files = (entry for entry in archive.filelist if not entry.filename.endswith("/"))
    named = ((PurePosixPath(entry.filename.replace("\\", "/")), entry) for entry in files)
    entries = {
        path: entry for path, entry in named if path.name and not any(map(HIDDEN.fullmatch, path.parts))
    }
    if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
        raise source.error(
            "This is an office document. Name its format with --format docx, xlsx, pptx or epub."
        )
    nested = share is None and all(path.suffix.lower() == ".zip" for path in entries)
    size = sum(
        entry.file_size
        for path, entry in entries.items()
        if nested or path.suffix.lower() in SUFFIXES or path.name == "mbox"
    )
    limit = min(MAX_UNPACKED_BYTES, max(RATIO_FLOOR, MAX_RATIO * source.size)) if share is None else share
    if size > limit:
        raise source.error(
            f"The zip unpacks to {size // 10**6:,} MB; its limit is {limit // 10**6:,} MB. Unpack it."
        )

    @contextmanager
    def unpacked(path: PurePath) -> Iterator[IO[bytes]]:
        if (entry := entries.get(PurePosixPath(path))) is None:
            raise FileNotFoundError(path)
        with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
            try:
                with archive.open(entry) as packed:  # It stops at the size that the entry declares.
                    shutil.copyfileobj(packed, copy)
            except Exception as error:  # Each method of packing has errors of its own.
                cause = "it has a password" if entry.flag_bits & 1 else error
                raise source.error(f"This cannot be unpacked ({cause}).", str(path)) from None
            yield copy

    bundle = Bundle(unpacked)
    for path in sorted(entries) if nested else readable(sorted(entries), bundle, source.note):
        name = source.document_id and f"{source.document_id.rstrip('/')}/{path}"
        try:
            with unpacked(path) as stream:
                member = replace(
                    source, name=f"{source.name}/{path}", stream=stream, document_id=name, may_be_empty=True
                )
                member.path, member.bundle = path, bundle
                if nested:
                    yield from unzipped(member, on_bad_file, limit * member.size // max(size, 1))
                    source.notes += member.notes
                else:
                    yield member
        except InvalidInput as error:
            on_bad_file(error)
