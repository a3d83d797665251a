"""The control groups that limit a Linux container, in either version of the interface."""

from pathlib import Path

ROOT = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def own_groups(controller: str) -> list[str]:
    """Version 2 has one group for all controllers, and names none."""
    try:
        rows = [line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()]
    except OSError:
        return []
    return [group for _, names, group in rows if not names or controller in names.split(",")]


def folders(root: Path, groups: list[str]) -> set[Path]:
    """Those of the groups and of all above them, whose limits hold too."""
    return {
        root.joinpath(*each.parts[1:])
        for name in groups
        for each in (Path(name), *Path(name).parents)
    }
