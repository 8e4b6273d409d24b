"""Keeping the web process small. glibc holds on to what each thread once used; other C libraries lack these calls."""

import ctypes
import time

M_ARENA_MAX = -8
TRIM_SECONDS = 1.0


class Heap:
    """Make it before the threads start, so that they share one pool of memory."""

    def __init__(self) -> None:
        self.libc = ctypes.CDLL(None)
        self.is_glibc = hasattr(self.libc, "gnu_get_libc_version")
        self.trim_at = 0.0
        if self.is_glibc:
            self.libc.mallopt(M_ARENA_MAX, 1)

    def trim(self) -> None:
        """Give free memory back to the system, at most once a second."""
        if self.is_glibc and time.monotonic() > self.trim_at:
            self.libc.malloc_trim(0)
            self.trim_at = time.monotonic() + TRIM_SECONDS
