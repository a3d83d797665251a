"""The program that runs one script for the editor. `process.py` describes its messages."""

import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from typing import IO, Any

from conwaylab.core.errors import LifeError
from conwaylab.scripting.host import Dialog, Scene, ScriptEnding, UserInput
from conwaylab.scripting.process import STOP, Call, Reply, Result, ScriptSetup
from conwaylab.scripting.running import read_script, run_script
from conwaylab.scripting.workspace import Workspace
from conwaylab.system.interrupts import WAIT_SECONDS, defer_interrupts
from conwaylab.system.workers import run_in_background

_STATUS_SECONDS = 0.05  # A search may show a message for every try. They are sent only this often.
_EXIT_SECONDS = 3.0  # Once the editor has gone, the script has this long to tidy up.


class PipeHost:
    """A PipeHost passes a script's calls to the editor, and interrupts it when told to stop."""

    has_screen = True

    def __init__(self, requests: IO[bytes], results: IO[bytes]) -> None:
        self._requests, self._results = requests, results
        self._sending_lock = threading.Lock()
        self._replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
        self._numbers = count(1)
        self._status: Call | None = None
        self._sent_status: Call | None = None

    def start(self) -> None:
        run_in_background(self._read_requests)
        run_in_background(self._send_statuses)

    def _read_requests(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                if (message := pickle.load(self._requests)) == STOP:
                    _interrupt_script()
                else:
                    self._replies.put(message)
        _interrupt_script()
        time.sleep(_EXIT_SECONDS)
        os._exit(1)

    def _send_statuses(self) -> None:
        while True:
            time.sleep(_STATUS_SECONDS)
            self.send()

    def send(self, *messages: Call | Result) -> None:
        """Send the latest status message unless it has gone already, and then these messages."""
        with defer_interrupts(), self._sending_lock, suppress(OSError):
            status = self._status
            for message in messages if status is self._sent_status else (status, *messages):
                self._results.write(pickle.dumps(message))
            self._sent_status = status
            self._results.flush()

    def _call(self, method: str, *arguments: object) -> Any:
        """Have the editor run one of Host's methods, and return its result."""
        call = Call(next(self._numbers), method, arguments)
        self.send(call)
        while True:
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=WAIT_SECONDS)
                if reply.number == call.number:  # Any other is for a call that was interrupted.
                    return reply.value

    def show_status(self, text: str) -> None:
        self._status = Call(0, "show_status", (text,))

    def show_error(self, text: str) -> None:
        self._status = Call(0, "show_error", (text,))

    def ask(self, dialog: Dialog) -> str | None:
        answer: str | None = self._call("ask", dialog)
        return answer

    def read_clipboard(self) -> str:
        return str(self._call("read_clipboard"))

    def exchange(self, scene: Scene | None, is_listening: bool) -> UserInput:
        user_input: UserInput = self._call("exchange", scene, is_listening)
        return user_input


def _interrupt_script() -> None:
    """Send Ctrl-C to the main thread, in a way that also ends a `time.sleep` there."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Return the pipes from and to the editor. The script gets no input, and prints to stderr."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


def _run(setup: ScriptSetup, host: PipeHost) -> Result:
    workspace = Workspace(host, setup.scene, setup.drawing_state)
    text = read_script(setup.path)
    ending = ScriptEnding(is_interrupted=True)
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        host.start()
        ending = run_script(setup.path, text, workspace)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:  # It came just before or just after the script.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    clipboard = workspace.clipboard.text if workspace.clipboard.is_changed else None
    return Result(ending, workspace.scene(), clipboard, len(workspace.layers))


def main() -> None:
    requests, results = _take_standard_streams()
    host = PipeHost(requests, results)
    try:
        host.send(_run(pickle.load(requests), host))
    except LifeError as error:
        host.send(Result(ScriptEnding(1, str(error))))


if __name__ == "__main__":
    main()
