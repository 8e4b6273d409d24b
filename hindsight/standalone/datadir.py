"""The folder that holds the standalone project's secret key and embedded database."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

from memory.errors import Misconfigured


def secret_key(data_dir: Path) -> str:
    """Read the generated key, making it first if need be. Processes that race all get the winner's."""
    path = data_dir / "secret_key"
    try:
        if not path.exists():
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=data_dir) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                with contextlib.suppress(FileExistsError):
                    os.link(draft.name, path)
        return path.read_text().strip()
    except OSError as error:
        raise Misconfigured(
            f"Cannot use the data folder {data_dir}: {error.strerror}. "
            "Set HINDSIGHT_DATA_DIR to a folder that you own."
        ) from error
