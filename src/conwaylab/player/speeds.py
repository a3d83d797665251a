"""The speeds that + and - move through."""

from typing import NamedTuple


class Speed(NamedTuple):
    """`stride` generations every `interval` seconds. A stride of 0 doubles each time."""

    label: str
    interval: float
    stride: int


SPEEDS = (
    *(Speed(f"{rate} gen/s", 1 / rate, 1) for rate in (1, 2, 5, 10, 20, 30, 60)),
    *(Speed(f"{1 << n:,} gen/frame", 1 / 60, 1 << n) for n in (1, 2, 3, 4, 6, 8, 10, 13, 16, 20)),
    Speed("exponential", 1 / 10, 0),
)
DEFAULT_SPEED = 4
