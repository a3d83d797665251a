"""Running the `life` command as a user does."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import time

LIFE = [sys.executable, "-m", "conwaylab"]
STARTED = []


def command_line(arguments, first=None):
    """`first` is Python to run before the command, in its process."""
    script = f"{textwrap.dedent(first or '')}\nfrom conwaylab.cli.main import main\nmain()"
    return [*([sys.executable, "-c", script] if first else LIFE), *map(str, arguments)]


def life(*arguments, stdin="", status=0, env=None, first=None, **options):
    done = subprocess.run(
        command_line(arguments, first),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        timeout=200,
        **options,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    return done


def records(*arguments, **options):
    return [json.loads(line) for line in life(*arguments, "--json", **options).stdout.splitlines()]


def start(*arguments, first=None, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    STARTED.append(subprocess.Popen(command_line(arguments, first), **pipes | options))
    return STARTED[-1]


def limit(kind, amount):
    """Return Python code that sets one of the process's limits, such as AS or FSIZE."""
    # Under FSIZE, Python would leave truncated .pyc files, which break every later import.
    return (
        "import resource, sys; sys.dont_write_bytecode = True\n"
        f"resource.setrlimit(resource.RLIMIT_{kind}, ({amount}, {amount}))\n"
    )


def start_interruptible(*arguments, folder, first="", as_on_windows=os.name == "nt", **options):
    """A command, and a function that presses Ctrl-C, which on Windows wakes it from no wait."""
    if not as_on_windows:
        process = start(*arguments, first=first, **options)
        return process, lambda: process.send_signal(signal.SIGINT)
    sign = folder / "interrupt"
    listening = f"""
import _thread, os, threading, time
def listen():
    while not os.path.exists({str(sign)!r}):
        time.sleep(0.02)
    _thread.interrupt_main()
threading.Thread(target=listen, daemon=True).start()
"""
    return start(*arguments, first=listening + textwrap.dedent(first), **options), sign.touch


def size_or_0(path):
    try:
        return path.stat().st_size
    except OSError:
        return 0


def wait_until(condition, seconds=90):
    deadline = time.perf_counter() + seconds
    while not condition():
        assert time.perf_counter() < deadline, "gave up waiting"
        time.sleep(0.02)


def python(script, **options):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=200, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
