"""Marks as slow the tests in slow.txt, which `pytest --record-slow` keeps from their measured times."""

import os
import statistics
from collections import defaultdict
from pathlib import Path

import pytest

LIST = Path(__file__).with_suffix(".txt")
# CPU time, with that of the processes which a test starts. Unlike the clock, it holds on a busy machine.
SLOW_SECONDS = 0.5


def function_of(test):
    return test.nodeid.partition("[")[0]


def slowest_files_first(items):
    """By their share of slow tests, so that no process is left to run a long file alone at the end."""
    files = defaultdict(list)
    for item in items:
        files[item.path].append(item)

    def share(tests):
        return statistics.mean(bool(test.get_closest_marker("slow")) for test in tests)

    return [test for tests in sorted(files.values(), key=share, reverse=True) for test in tests]


class SlowTests:
    def __init__(self):
        self.listed = set(LIST.read_text().split())
        self.seconds = defaultdict(list)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, config, items):
        for item in items:
            if function_of(item) in self.listed:
                item.add_marker("slow")
        yield
        if hasattr(config, "workerinput"):
            items[:] = slowest_files_first(items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self):
        self.started = sum(os.times()[:4])

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        report = yield
        report.cpu_seconds = sum(os.times()[:4]) - self.started  # A report reaches xdist's main process.
        return report

    def pytest_runtest_logreport(self, report):
        if report.when == "teardown":
            self.seconds[function_of(report)].append(report.cpu_seconds)

    def pytest_sessionfinish(self, session):
        if session.config.getoption("record_slow") and not hasattr(session.config, "workerinput"):
            files = {name.partition("::")[0] for name in self.seconds}
            others = {name for name in self.listed if name.partition("::")[0] not in files}
            slow = {name for name, times in self.seconds.items() if statistics.mean(times) >= SLOW_SECONDS}
            LIST.write_text("".join(f"{name}\n" for name in sorted(others | slow)))
