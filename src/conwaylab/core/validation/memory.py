"""Refusing what would not fit in memory."""

from conwaylab.core.errors import DoesNotFit
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.system.memory import free_memory

_SURELY_FREE = 64 << 20


def require_memory(needed: int, purpose: str) -> None:
    """Refuse a job at once that would otherwise end with the process being killed."""
    if needed > _SURELY_FREE and needed > (free := free_memory()):
        raise DoesNotFit(
            f"{purpose} needs {format_bytes(needed)} of memory, and {format_bytes(free)} is free"
        )
