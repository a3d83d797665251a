"""The everyday names of the objects that are common in Life (B3/S23).

Objects are identified by their *apgcodes*, the canonical codes that apgsearch and Catagolue use. A
block is `xs4_33`, for example, and a glider is `xq4_153`.
"""

import tomllib
from functools import cache
from pathlib import Path

from conwaylab.catalog.lookup import built_in_entries

# A puffer moves and leaves a trail of objects. These two arise from random soups. Each has its
# period, how far it moves along the two axes in a period, and the objects that it leaves meanwhile.
_STILL_LIFES_IN_TRAIL = {"xs4_33": 3, "xs6_696": 2, "xs5_253": 1, "xs6_356": 1, "xs7_2596": 1}
_GLIDER_PRODUCING_TRAIL = {"xp2_7": 4, "xq4_153": 1, **_STILL_LIFES_IN_TRAIL}
NATURAL_PUFFERS = {
    "block-laying switch engine": (288, [24, 24], {"xs4_33": 8}),
    "glider-producing switch engine": (384, [32, 32], _GLIDER_PRODUCING_TRAIL),
}


@cache
def _names() -> dict[str, str]:
    """Return the name for each apgcode in names.toml and in the built-in patterns."""
    listed = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
    return listed | {
        entry.apgcode: entry.title.lower() for entry in built_in_entries() if entry.apgcode
    }


def common_name(apgcode: str) -> str | None:
    """Return the name of a still life, oscillator or spaceship, such as "long boat", or None."""
    return _names().get(apgcode)
