"""A version of `functools.cached_property` without the lock that it has before Python 3.12.

That one lock serves every instance of a class. Threads therefore wait for each other, and a child
process that is forked while the lock is held waits for ever.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    """This decorator makes a property that is computed once, and is then stored on the instance."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return cast(Value, self)
        # If two threads compute the value at once, both get the one that was stored first, because
        # machine code may already be using its address.
        value: Value = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value
