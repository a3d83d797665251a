"""How much memory this process can still take."""

import sys
from contextlib import suppress
from pathlib import Path

from conwaylab.system import cgroups

# For each version: where it is mounted, its limit, its use, and the cache that gives way on demand.
_COUNTERS = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def free_memory() -> int:
    """Free bytes, within any limit on the container or on the address space."""
    import psutil

    rooms = container_room(cgroups.ROOT, cgroups.own_groups("memory"))
    return max(min(psutil.virtual_memory().available, address_room(), *rooms), 0)


def address_room() -> int:
    """The bytes that may yet be reserved, whether or not they are then used."""
    if sys.platform != "win32":
        import resource

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            import psutil

            return max(cap - int(psutil.Process().memory_info().vms), 0)
    return sys.maxsize


def container_room(root: Path, groups: list[str]) -> list[int]:
    """The room left under each control group's limit."""
    rooms = []
    for mount, limit, usage, cache in _COUNTERS:
        for folder in cgroups.folders(root / mount, groups):
            with suppress(OSError, ValueError):
                room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                stats = (folder / "memory.stat").read_text().split()
                rooms.append(room + int(stats[stats.index(cache) + 1]))
    return rooms
