"""This group measures how smoothly the editor and a standalone page play.

For the editor, it starts a real server on the loopback address, and acts as the page at the end of
a WebSocket. A standalone page is opened in Chromium.
"""

import json
import time
from contextlib import contextmanager

from websockets.sync.client import connect

import conwaylab as life
from benchmarks import standalone_page
from benchmarks.commands import GOLLY_PATTERNS
from benchmarks.rows import Row
from benchmarks.timing import SOUP_DENSITY
from conwaylab.player.playback import SPEEDS
from conwaylab.web.messages import decode_message
from conwaylab.web.server import running_server

GALAXY = GOLLY_PATTERNS / "HashLife/metapixel-galaxy.mc.gz"
ONE_GENERATION_PER_FRAME = [speed.label for speed in SPEEDS].index("60 gen/s")
WARM_UP_FRAMES = 30
PLAY_SECONDS = 4.0
SECONDS_BEFORE_PAUSE = 0.25


class Page:
    """A Page stands in for a browser window of 1920×1080 that acknowledges each frame at once."""

    def __init__(self, socket):
        self._socket = socket
        self.send("resize", width=1920, height=1080)

    def send(self, kind, **fields):
        self._socket.send(json.dumps({"type": kind, **fields}))

    def next_frame(self, is_wanted=lambda frame: True, timeout=120):
        """Return the header of the next frame for which `is_wanted` is true."""
        while True:
            header, _ = decode_message(self._socket.recv(timeout, decode=False))
            if header["type"] == "error":
                raise RuntimeError(header["text"])
            if header["type"] == "frame":
                self.send("ack")
                if is_wanted(header):
                    return header


@contextmanager
def open_page(world):
    """Serve the editor for a world, and yield a Page that is connected to it."""
    with running_server(world) as page_url:
        socket_url = page_url.replace("http", "ws", 1).replace("/?", "/ws?")
        with connect(socket_url, max_size=None, proxy=None) as socket:
            yield Page(socket)


def frame_rate(world):
    """Return how many frames a second show a new generation.

    The rate is rounded, because the player aims at exactly 60.
    """
    with open_page(world) as page:
        page.send("speed", level=ONE_GENERATION_PER_FRAME)
        page.send("play")
        for _ in range(WARM_UP_FRAMES):
            page.next_frame()
        generations = set()
        start = time.perf_counter()
        while time.perf_counter() - start < PLAY_SECONDS:
            generations.add(page.next_frame()["generation"])
        return round(len(generations) / (time.perf_counter() - start))


def pause_milliseconds(world):
    """Return the longest of five waits for a frame that shows that a long jump has paused."""
    world.step(1)  # This compiles the engine, so that compiling is not timed.
    delays = []
    with open_page(world) as page:
        for _ in range(5):
            page.send("go_to", text="1e30")
            page.next_frame(lambda frame: frame["isRunning"], timeout=20)
            deadline = time.perf_counter() + SECONDS_BEFORE_PAUSE
            while (remaining := deadline - time.perf_counter()) > 0:
                try:
                    page.next_frame(timeout=remaining)
                except TimeoutError:
                    break
            start = time.perf_counter()
            page.send("pause")
            page.next_frame(lambda frame: not frame["isRunning"])
            delays.append(1000 * (time.perf_counter() - start))
    return max(delays)


def standalone_rows():
    for rule in ("B3/S23", "LifeSuper"):
        kilobytes = standalone_page.page_kilobytes(rule)
        yield Row(f"web page: KB without its pattern, {rule}", kilobytes, at_most=60)
    soup = life.World.random((1024, 1024), SOUP_DENSITY, seed=1, edges="torus")
    with standalone_page.open_in_chromium(soup) as tab:
        _, frames = standalone_page.play(tab, "60 gen/s")
        yield Row("web page: frames a second, 1024² soup", round(frames), at_least=60)
        ours = plain = 0
        for _ in range(3):
            ours = max(ours, standalone_page.play(tab, "65,536 gen/frame")[0])
            plain = max(plain, standalone_page.plain_loop_rate(tab, 1024))
    yield Row("web page: generations a second at top speed, 1024² torus", ours)
    yield Row("web page: speed-up over a plain JavaScript loop", ours / plain, at_least=100)


def measure():
    yield from standalone_rows()
    soup = life.World.random((1024, 1024), seed=1, edges="torus")
    yield Row("frames a second, 1024² soup", frame_rate(soup), at_least=60)
    yield Row("frames a second, metapixel-galaxy", frame_rate(life.load(GALAXY)), at_least=30)
    # HashLife finds few repeats in a large soup, so its jump outlasts the measurement.
    large_soup = life.World.random((4096, 4096), seed=1, edges="open", engine="hashlife")
    yield Row("milliseconds to pause a long jump", pause_milliseconds(large_soup), at_most=100)
