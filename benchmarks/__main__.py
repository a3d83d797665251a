"""Print a Markdown table for each group that is named, or for all that suit any computer."""

import platform
import sys
from importlib import import_module

from conwaylab.compiler.cpu.target import current_target
from conwaylab.system.threads import core_count

DEFAULT_GROUPS = (
    "first",
    "grid",
    "small",
    "scripts",
    "experiments",
    "hashlife",
    "streamlife",
    "soups",
    "files",
    "families",
    "frames",
    "analysis",
    "search",
    "solve",
    "ships",
    "scaling",
)
ALL_GROUPS = (*DEFAULT_GROUPS, "threads", "gpu")


def main(names):
    for name in names:
        if name not in ALL_GROUPS:
            sys.exit(f"unknown group {name}: choose from {', '.join(ALL_GROUPS)}")
    target = current_target()
    print(f"{target.cpu}, {target.name}, {core_count()} cores, Python {platform.python_version()}")
    for name in names or DEFAULT_GROUPS:
        print(f"\n| {name} | measured | target |\n| --- | --- | --- |")
        for row in import_module(f"benchmarks.groups.{name}").measure():
            print(row.markdown(), flush=True)


main(sys.argv[1:])
