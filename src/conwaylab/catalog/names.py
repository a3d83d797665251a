"""The everyday names of B3/S23 objects."""

from functools import cache

from conwaylab.catalog.lookup import entries


@cache
def _names() -> dict[str, str]:
    return {entry.apgcode: entry.title.lower() for entry in entries() if entry.apgcode}


def common_name(apgcode: str) -> str | None:
    """The name of a still life, oscillator or spaceship, such as "long boat", if it has one."""
    return _names().get(apgcode)
