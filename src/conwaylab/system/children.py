"""Starts child Python processes that are isolated from the user's Python configuration."""

import os
import subprocess
import sys
from typing import Any

_INHERITED_VARIABLES = {"PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"}


def start_isolated_python(arguments: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start an isolated Python interpreter with `arguments`, passing `options` to Popen.

    The child does not import `site`, and so no `sitecustomize`. It has only the standard library on
    its path, and inherits no PYTHON* environment variables except `_INHERITED_VARIABLES`.
    """
    dropped = {name for name in os.environ if name.startswith("PYTHON")} - _INHERITED_VARIABLES
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    command = [sys.executable, "-S", "-P", "-X", "utf8", *arguments]
    return subprocess.Popen(command, env=environment | {"OPENBLAS_NUM_THREADS": "1"}, **options)
