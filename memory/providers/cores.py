"""How many cores this process may use. In a container that is fewer than the machine has."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Where versions 2 and 1 of control groups keep a quota and its period.
QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def usable_cores() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    own = Path()
    with suppress(OSError):
        own = Path(OWN_CGROUPS.read_text().partition("0::/")[2].strip())
    for group in (own, *own.parents):
        for names in QUOTA_FILES:
            with suppress(OSError, ValueError):  # With no quota, it is "max" or -1.
                quota, period = map(int, " ".join((CGROUPS / group / n).read_text() for n in names).split())
                limits += [math.ceil(quota / period)] if quota > 0 else []
    return min(limits)
