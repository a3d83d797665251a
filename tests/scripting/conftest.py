import sys
from contextlib import ExitStack

import pytest

from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern
from conwaylab.rules.life_like import LIFE
from conwaylab.scripting.host import Scene, UserInput
from conwaylab.scripting.running import golly_module_in_place
from conwaylab.scripting.workspace import Workspace


class RecordingHost:
    """A RecordingHost keeps what a script shows, and has the answers and input that a test sets."""

    has_screen = True

    def __init__(self):
        self.messages, self.dialogs, self.scenes = [], [], []
        self.answers, self.inputs = [], []
        self.clipboard = ""
        self.is_listening = False

    def show_status(self, text):
        self.messages.append(text)

    def show_error(self, text):
        self.messages.append(f"error: {text}")

    def ask(self, dialog):
        self.dialogs.append(dialog)
        return self.answers.pop(0) if self.answers else dialog.default

    def read_clipboard(self):
        return self.clipboard

    def exchange(self, scene, is_listening):
        self.scenes += [scene] if scene else []
        self.is_listening = is_listening
        return self.inputs.pop(0) if self.inputs else UserInput()


@pytest.fixture
def host():
    return RecordingHost()


@pytest.fixture
def workspace(host):
    blank = Document(Pattern(), LIFE)
    return Workspace(host, Scene(blank, blank))


@pytest.fixture
def golly_for(tmp_path):
    """Return a function that gives the `golly` module of a workspace, until the test ends."""
    with ExitStack() as stack:

        def golly_for(workspace):
            stack.enter_context(golly_module_in_place(workspace, tmp_path / "test.py", set()))
            return sys.modules["golly"]

        yield golly_for


@pytest.fixture
def g(golly_for, workspace):
    return golly_for(workspace)
