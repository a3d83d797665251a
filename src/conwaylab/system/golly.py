"""Where Golly keeps its files, if it is installed."""

import glob
import os
import shutil

_ON_WINDOWS = ("$ProgramFiles/[Gg]olly*",)
_ELSEWHERE = (
    "/usr/share/golly",
    "/usr/local/share/golly",
    "/Applications/[Gg]olly*",
    "~/Applications/[Gg]olly*",
)


def golly_folder(name: str) -> str | None:
    """One of its folders, such as Patterns: beside the program, or else in a usual place."""
    homes = []
    if program := shutil.which("golly"):
        beside = os.path.dirname(os.path.realpath(program))
        homes = [beside, os.path.join(os.path.dirname(beside), "share", "golly")]
    for place in _ON_WINDOWS if os.name == "nt" else _ELSEWHERE:
        homes += sorted(glob.glob(os.path.expanduser(os.path.expandvars(place))), reverse=True)
    return next((path for home in homes if os.path.isdir(path := os.path.join(home, name))), None)
