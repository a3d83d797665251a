import os
import shutil
import signal
from pathlib import Path

import commands
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def require(is_present, what):
    """Skip a test that needs a missing tool, except in CI, where that is a failure."""
    if not is_present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.fixture(scope="session")
def bgolly():
    require(shutil.which("bgolly"), "bgolly")
    return shutil.which("bgolly")


@pytest.fixture(scope="session")
def golly_patterns():
    folder = Path("/usr/share/golly/Patterns")
    require(folder.is_dir(), "Golly's pattern collection")
    return folder


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    """Keep autosaves and checkpoints out of the real user's folders."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(autouse=True)
def no_command_outlives_its_test():
    yield
    while commands.STARTED:
        commands.STARTED.pop().kill()
