"""Running things on connections of their own. Tests that use these need `transactional_db`."""

import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connections


def together(*functions):
    """Start the functions at one moment, and return their results."""
    barrier = threading.Barrier(len(functions))

    def run(function):
        try:
            connections["default"].ensure_connection()
            barrier.wait(30)
            return function()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(functions)) as pool:
        return list(pool.map(run, functions))


def elsewhere(function):
    """Run and commit on another connection, while this one stands still."""
    return together(function)[0]
