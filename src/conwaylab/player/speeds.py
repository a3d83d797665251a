"""The playback speeds that the + and - keys move through, from slowest to fastest."""

from typing import NamedTuple


class Speed(NamedTuple):
    """A Speed is `stride` generations every `interval` seconds. A stride of 0 doubles each time."""

    label: str
    interval: float
    stride: int


SINGLE_STEP_SPEEDS = [Speed(f"{rate} gen/s", 1 / rate, 1) for rate in (1, 2, 5, 10, 20, 30, 60)]
SPEEDS = (
    *SINGLE_STEP_SPEEDS,
    *(Speed(f"{1 << n:,} gen/frame", 1 / 60, 1 << n) for n in (1, 2, 3, 4, 6, 8, 10, 13, 16, 20)),
    Speed("exponential", 1 / 10, 0),
)
DEFAULT_SPEED = 4  # This is the index of 20 gen/s.
