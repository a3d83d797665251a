"""Running the `life` command as a user does."""

import json
import os
import subprocess
import sys
import time

LIFE = [sys.executable, "-m", "conwaylab"]
STARTED = []


def life(*arguments, stdin="", status=0, env=None, **options):
    done = subprocess.run(
        [*LIFE, *map(str, arguments)],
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


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    STARTED.append(subprocess.Popen([*LIFE, *map(str, arguments)], **pipes, **options))
    return STARTED[-1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
