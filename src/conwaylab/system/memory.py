"""Finds how much more memory this process can allocate."""

import sys
from contextlib import suppress
from pathlib import Path

from conwaylab.system import cgroups

# Each entry is for one version of cgroups, 2 and then 1. It gives the controller's folder under
# cgroups.ROOT, the files for the limit and the usage, and the key in memory.stat for reclaimable
# file cache.
_CGROUP_FILES = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def free_memory() -> int:
    """Return the bytes of free memory, within any limit on the container or the address space."""
    import psutil

    headrooms = cgroup_free_memory(cgroups.ROOT, cgroups.own_groups("memory"))
    return max(min(psutil.virtual_memory().available, free_address_space(), *headrooms), 0)


def free_address_space() -> int:
    """Return the bytes of address space that can still be reserved, under `ulimit -v`.

    With no such limit, return `sys.maxsize`.
    """
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            import psutil

            return max(limit - int(psutil.Process().memory_info().vms), 0)
    return sys.maxsize


def cgroup_free_memory(root: Path, groups: list[str]) -> list[int]:
    """Return the bytes left under the memory limit of each control group that has one."""
    headrooms = []
    for mount, limit_file, usage_file, cache_key in _CGROUP_FILES:
        for folder in cgroups.group_folders(root / mount, groups):
            with suppress(OSError, ValueError):
                limit = int((folder / limit_file).read_text())
                usage = int((folder / usage_file).read_text())
                stats = (folder / "memory.stat").read_text().split()
                reclaimable = int(stats[stats.index(cache_key) + 1])
                headrooms.append(limit - usage + reclaimable)
    return headrooms
