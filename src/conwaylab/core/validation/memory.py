"""The check that refuses a job which would not fit in memory."""

from conwaylab.core.errors import DoesNotFit
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.system.memory import free_memory

_SURELY_FREE_BYTES = 64 << 20  # A job this small skips the cost of asking the system.


def require_memory(needed: int, purpose: str) -> None:
    """Raise DoesNotFit unless `needed` bytes are free, so that the process is not killed later.

    `purpose` is the subject of the message, such as "the result".
    """
    if needed > _SURELY_FREE_BYTES and needed > (free := free_memory()):
        raise DoesNotFit(
            f"{purpose} needs {format_bytes(needed)} of memory, and {format_bytes(free)} is free"
        )
