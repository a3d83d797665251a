"""The editor's end of a script that runs in another process. `child.py` is the other end.

A script is ordinary Python, so it may change folder, never return, or crash. In a process of its
own it cannot disturb the editor, and can always be stopped.

The two ends send each other pickles. The editor sends a ScriptSetup, and then only Replies and
STOP. The child sends a Call for each use of its Host, and last of all a Result.
"""

import pickle
import queue
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from conwaylab.core.errors import RunError
from conwaylab.scripting.host import Scene, ScriptEnding
from conwaylab.system.workers import run_in_background

STOP = "stop"


class ScriptSetup(NamedTuple):
    """A ScriptSetup says which script to run, and on what."""

    path: Path
    scene: Scene
    drawing_state: int


class Call(NamedTuple):
    """A Call names a method of Host. Its `number` is 0 if the child does not wait for a Reply."""

    number: int
    method: str
    arguments: tuple[Any, ...]


class Reply(NamedTuple):
    """A Reply has the result of the Call with the same number."""

    number: int
    value: Any


class Result(NamedTuple):
    """A Result says how a script ended, and what it left. `clipboard` is None if unchanged."""

    ending: ScriptEnding
    scene: Scene | None = None
    clipboard: str | None = None
    layer_count: int = 1


class ScriptProcess:
    """A ScriptProcess is a running script. None of its methods waits for the script.

    Another thread puts each of the child's messages in `messages`, and then calls `on_message`. The
    last is always a Result, even if the child dies.
    """

    def __init__(self, setup: ScriptSetup, on_message: Callable[[], None]) -> None:
        self.messages: queue.SimpleQueue[Call | Result] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._on_message = on_message
        self._is_killed = False
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "conwaylab.scripting.child"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C must reach only the editor.
            )
        except OSError as error:
            raise RunError(f"cannot start the script: {error.strerror or error}") from None
        self._outbox.put(setup)
        run_in_background(self._write_messages)
        run_in_background(self._read_messages)

    def reply(self, call: Call, value: object) -> None:
        self._outbox.put(Reply(call.number, value))

    def stop(self) -> None:
        """Interrupt the script as Ctrl-C would, which lets it tidy up and hand over its cells."""
        self._outbox.put(STOP)

    def kill(self) -> None:
        self._is_killed = True
        self._process.kill()

    def _write_messages(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while (message := self._outbox.get()) is not None:
                pickle.dump(message, pipe)
                pipe.flush()

    def _read_messages(self) -> None:
        assert self._process.stdout
        message = None
        try:
            with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
                while not isinstance(message := pickle.load(pipe), Result):
                    self._deliver(message)
        finally:
            self._outbox.put(None)  # This closes the child's input, on which it exits.
            self._deliver(message if isinstance(message, Result) else self._result_of_death())
            self._process.wait()

    def _result_of_death(self) -> Result:
        status = self._process.wait()
        if self._is_killed:
            return Result(ScriptEnding(is_interrupted=True))
        return Result(ScriptEnding(1, f"The script's process ended with status {status}."))

    def _deliver(self, message: Call | Result) -> None:
        self.messages.put(message)
        self._on_message()
