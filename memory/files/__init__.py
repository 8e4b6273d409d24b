"""Files in, memories out."""

from memory.files.load import FilesResult, retain_files
from memory.files.source import Source

__all__ = ["FilesResult", "Source", "retain_files"]
