"""Calling the synchronous core from an event loop, or from a thread that Django does not look after."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from asgiref.sync import sync_to_async

from memory.database import connection

P = ParamSpec("P")
T = TypeVar("T")


def closing_own_connection(function: Callable[P, T]) -> Callable[P, T]:
    """Such a thread may end with the call, and would leave its connection open whatever CONN_MAX_AGE says."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        callers = connection.connection is not None
        try:
            return function(*args, **kwargs)
        finally:
            if not callers:
                connection.close()

    return call


def asynchronous(function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """As Django's own `a` functions do, it runs in the thread of the request's other queries."""

    @wraps(function)
    async def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return await sync_to_async(closing_own_connection(function))(*args, **kwargs)

    call.__name__ = call.__qualname__ = f"a{function.__name__}"
    return call
