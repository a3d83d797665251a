"""Finds the files of Golly, the best-known Life program, if it is installed."""

import glob
import os
import shutil

_WINDOWS_LOCATIONS = ("$ProgramFiles/[Gg]olly*",)
_LINUX_LOCATIONS = "/usr/share/golly", "/usr/local/share/golly"
_MAC_LOCATIONS = "/Applications/[Gg]olly*", "~/Applications/[Gg]olly*"


def golly_folder(name: str) -> str | None:
    """Return the path of one of Golly's folders, such as `Patterns`, or None if it is not found.

    It is looked for near the `golly` program on the PATH first, and then in the usual install
    locations.
    """
    roots = []
    if program := shutil.which("golly"):
        program_folder = os.path.dirname(os.path.realpath(program))
        roots = [program_folder, os.path.join(os.path.dirname(program_folder), "share", "golly")]
    for location in _WINDOWS_LOCATIONS if os.name == "nt" else _LINUX_LOCATIONS + _MAC_LOCATIONS:
        roots += sorted(glob.glob(os.path.expanduser(os.path.expandvars(location))), reverse=True)
    candidates = (os.path.join(root, name) for root in roots)
    return next(filter(os.path.isdir, candidates), None)
