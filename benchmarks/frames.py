"""Frames a second and the delay of Pause, through a real server and WebSocket on loopback."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from websockets.sync.client import ClientConnection, connect

import conwaylab as life
from conwaylab.player.speeds import SPEEDS
from conwaylab.web.messages import Header, unpacked
from conwaylab.web.server import running

GALAXY = Path("/usr/share/golly/Patterns/HashLife/metapixel-galaxy.mc.gz")
EVERY_FRAME = next(n for n, speed in enumerate(SPEEDS) if speed.label == "60 gen/s")
WARM_UP_FRAMES = 30
SECONDS = 4.0


class Page:
    """A 1920×1080 page that acknowledges each frame at once."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self.send("resize", width=1920, height=1080)

    def send(self, kind: str, **fields: object) -> None:
        self._socket.send(json.dumps({"type": kind, **fields}))

    def frame(self, is_wanted: Callable[[Header], bool] = bool, timeout: float = 120) -> Header:
        while True:
            header, _ = unpacked(self._socket.recv(timeout, decode=False))
            if header["type"] == "error":
                raise RuntimeError(header["text"])
            if header["type"] == "frame":
                self.send("ack")
                if is_wanted(header):
                    return header


@contextmanager
def page_on(world: life.World) -> Iterator[Page]:
    with running(world) as address:
        address = address.replace("http", "ws", 1).replace("/?", "/ws?")
        with connect(address, max_size=None, proxy=None) as socket:
            yield Page(socket)


def frame_rate(world: life.World) -> float:
    """Frames that show a new generation, to the nearest whole one since the player aims at 60."""
    with page_on(world) as page:
        page.send("speed", level=EVERY_FRAME)
        page.send("play")
        for _ in range(WARM_UP_FRAMES):
            page.frame()
        start, generations = time.perf_counter(), set()
        while time.perf_counter() - start < SECONDS:
            generations.add(page.frame()["generation"])
        return round(len(generations) / (time.perf_counter() - start))


def pause_delay(world: life.World) -> float:
    """The longest of several waits, in milliseconds, for a frame that shows Pause has worked."""
    world.step(1)  # compiling is not part of the jump
    delays = []
    with page_on(world) as page:
        for _ in range(5):
            page.send("go_to", text="1e30")
            page.frame(lambda frame: frame["isRunning"], timeout=20)
            deadline = time.perf_counter() + 0.25
            while (left := deadline - time.perf_counter()) > 0:
                try:
                    page.frame(timeout=left)
                except TimeoutError:
                    break
            start = time.perf_counter()
            page.send("pause")
            page.frame(lambda frame: not frame["isRunning"])
            delays.append(1000 * (time.perf_counter() - start))
    return max(delays)


def measure() -> list[tuple[str, float, str, float]]:
    soup = life.World.random((1024, 1024), seed=1, edges="torus")
    # HashLife finds few repeats in a large soup, so its jump outlasts the measurement.
    jumper = life.World.random((4096, 4096), seed=1, edges="open", engine="hashlife")
    return [
        ("frames a second, 1024² soup", frame_rate(soup), ">=", 60),
        ("frames a second, metapixel-galaxy", frame_rate(life.load(GALAXY)), ">=", 30),
        ("milliseconds to pause a long jump", pause_delay(jumper), "<=", 100),
    ]


if __name__ == "__main__":
    for name, value, relation, target in measure():
        print(f"{name}: {value:.0f} (target {relation} {target})")
