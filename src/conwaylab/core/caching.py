"""`functools.cached_property` without the lock that it has before Python 3.12.

That one lock serves every instance, so threads wait on each other, and a forked child for ever.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return cast(Value, self)
        # If two threads compute it at once, both get the first value, whose address may be in use.
        value: Value = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value
