"""Finds this process's control groups (cgroups), with which Linux limits a container's resources.

A controller, such as `cpu` or `memory`, limits one resource. Version 1 of cgroups has a separate
tree of groups for each controller, and version 2 has one tree for all of them. Both are supported.
"""

from pathlib import Path

ROOT = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def own_groups(controller: str) -> list[str]:
    """Return the paths of this process's groups for a controller, or [] if there are no cgroups.

    A line of MEMBERSHIP is `id:controllers:path`. For version 2, its list of controllers is empty.
    """
    try:
        rows = [line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()]
    except OSError:
        return []
    return [group for _, names, group in rows if not names or controller in names.split(",")]


def group_folders(root: Path, groups: list[str]) -> set[Path]:
    """Return the folders under `root` of the groups and their ancestors, whose limits apply."""
    limiting = (group for name in groups for group in (Path(name), *Path(name).parents))
    return {root.joinpath(*group.parts[1:]) for group in limiting}
