"""Where the tests' files are, and what a test does when a tool is missing."""

import os
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
ROOT = TESTS.parent
CASES = TESTS / "cases"
SAVED = TESTS / "saved"


def import_required(name):
    """Import a module that a test needs. If it is missing, skip the test, or fail it in CI."""
    require(find_spec(name.partition(".")[0]) and find_spec(name), name)
    return import_module(name)


def require(is_present, what):
    """Skip a test that needs a missing tool, except in CI, where that is a failure."""
    if not is_present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
