"""This group measures how long each kind of job waits for compiling, the first time it runs."""

from benchmarks.commands import LIFE_COMMAND, run_command
from benchmarks.rows import Row
from benchmarks.timing import empty_cache

COMMANDS = {
    "acorn for 10^30": "run acorn -g 1e30",
    "a table on HashLife": (
        "run --random 37% --size 64x64 --edges open --rule WireWorld --engine hashlife -g 1e6"
    ),
    "a large board on threads": "run --random 37% --size 8192x8192 -g 64",
    "identify a puffer": "identify puffer-train",
    "a search": "search --soups 1000 --seed benchmark",
}


def measure():
    for name, arguments in COMMANDS.items():
        command = [*LIFE_COMMAND, *arguments.split()]
        with empty_cache():
            first = run_command(command).seconds
            second = run_command(command).seconds
        yield Row(f"{name}, seconds more than the next time", first - second, at_most=8)
