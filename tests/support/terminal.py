"""Driving the terminal player, and reading its screen."""

import asyncio
import functools

from textual import events

TIMEOUT_SECONDS = 60


def asynchronous(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


def screen(app):
    return [line.text for line in app.canvas.lines]


async def until(condition):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not condition():
            await asyncio.sleep(0.01)


async def type_keys(pilot, *keys):
    """Press keys as `pilot.press` does, without its wait for an idle processor after each."""
    for key in keys:
        pilot.app.canvas.post_message(events.Key(key, key if len(key) == 1 else None))
    await pilot.pause(0)
