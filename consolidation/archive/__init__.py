"""A whole bank as one file: gzipped JSON Lines, with a header, a line for each row, and a closing line."""

from consolidation.archive.export import export_bank
from consolidation.archive.restore import import_bank
from consolidation.archive.tables import ArchiveResult

__all__ = ["ArchiveResult", "export_bank", "import_bank"]
