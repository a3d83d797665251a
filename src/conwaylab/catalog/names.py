"""The everyday names of B3/S23 objects."""

import tomllib
from functools import cache
from pathlib import Path

from conwaylab.catalog.lookup import entries

# The period, the two distances moved in it, and the objects left in it.
NATURAL_PUFFERS = {
    "block-laying switch engine": (288, [24, 24], {"xs4_33": 8}),
    "glider-producing switch engine": (
        384,
        [32, 32],
        {
            "xp2_7": 4,
            "xs4_33": 3,
            "xs6_696": 2,
            "xq4_153": 1,
            "xs5_253": 1,
            "xs6_356": 1,
            "xs7_2596": 1,
        },
    ),
}


@cache
def _names() -> dict[str, str]:
    listed = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
    return listed | {entry.apgcode: entry.title.lower() for entry in entries() if entry.apgcode}


def common_name(apgcode: str) -> str | None:
    """The name of a still life, oscillator or spaceship, such as "long boat", if it has one."""
    return _names().get(apgcode)
