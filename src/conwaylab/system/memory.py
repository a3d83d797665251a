"""How much memory this process can still take."""

import sys
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def free_memory() -> int:
    """Free bytes, within any limit on the container or on the address space."""
    import psutil

    amounts = [psutil.virtual_memory().available, *container_room(_CGROUPS, _own_cgroups())]
    if sys.platform != "win32":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            amounts.append(cap - psutil.Process().memory_info().vms)
    return max(int(min(amounts)), 0)


def _own_cgroups() -> list[str]:
    try:
        return [line.split(":")[-1] for line in Path("/proc/self/cgroup").read_text().splitlines()]
    except OSError:
        return []


def container_room(root: Path, groups: list[str]) -> list[int]:
    """The room left under each control group's limit, in either version of the interface."""
    rooms = []
    for group in {folder for name in groups for folder in (Path(name), *Path(name).parents)}:
        for base, limit, usage in (
            (root, "memory.max", "memory.current"),
            (root / "memory", "memory.limit_in_bytes", "memory.usage_in_bytes"),
        ):
            folder = base / str(group).lstrip("/")
            try:
                room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                stats = (folder / "memory.stat").read_text().split()
                # Cached files count as used, but give way on demand.
                rooms.append(room + int(stats[stats.index("inactive_file") + 1]))
            except (OSError, ValueError):
                continue
    return rooms
