"""Starting Python where nothing of the user's can reach it."""

import os
import subprocess
import sys
from typing import Any

_KEPT_SETTINGS = "PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"


def bare_python(arguments: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """It gets no `site` and so no `sitecustomize`, no settings for Python, and only the standard
    library on its path. `options` are Popen's.
    """
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in _KEPT_SETTINGS or not name.startswith("PYTHON")
    }
    command = [sys.executable, "-S", "-P", "-X", "utf8", *arguments]
    return subprocess.Popen(command, env=kept | {"OPENBLAS_NUM_THREADS": "1"}, **options)
