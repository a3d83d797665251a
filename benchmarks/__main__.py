"""Prints a table for each group that is named, or for all that need no GPU."""

import platform
import sys
from importlib import import_module

from conwaylab.compiler.cpu.target import current_target
from conwaylab.system.threads import core_count

GROUPS = (
    "first",
    "grid",
    "small",
    "hashlife",
    "soups",
    "files",
    "rules",
    "families",
    "frames",
    "analysis",
    "search",
    "solve",
    "scaling",
)
ON_REQUEST = ("gpu",)


def main(names):
    if unknown := set(names) - {*GROUPS, *ON_REQUEST}:
        sys.exit(f"unknown group {unknown.pop()}: choose from {', '.join(GROUPS + ON_REQUEST)}")
    target = current_target()
    print(f"{target.cpu}, {target.name}, {core_count()} cores, Python {platform.python_version()}")
    for name in names or GROUPS:
        print(f"\n| {name} | measured | target |\n| --- | --- | --- |")
        for what, value, relation, goal in import_module(f"benchmarks.{name}").measure():
            is_met = not relation or (value >= goal if relation == ">=" else value <= goal)
            verdict = f"{relation} {goal:g}{'' if is_met else ' **missed**'}" if relation else ""
            figure = f"{value:,.0f}" if 1000 <= value < 1e6 else f"{value:.3g}"
            print(f"| {what} | {figure} | {verdict} |", flush=True)


main(sys.argv[1:])
