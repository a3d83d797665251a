"""The EngineKind that says which jobs StreamLife supports, and that it is a layer over HashLife.

The engine itself is imported only when it is first used, which keeps start-up quick.
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from conwaylab.engines import protocol
from conwaylab.engines.hashlife.kind import HASHLIFE, are_loops_built

if TYPE_CHECKING:
    from conwaylab.engines.hashlife.engine import HashLifeEngine


def _make_engine(setup: protocol.EngineSetup) -> protocol.Engine:
    from conwaylab.engines.streamlife.engine import StreamLifeEngine

    return StreamLifeEngine(setup)


def _refusal(setup: protocol.EngineSetup) -> str | None:
    if setup.rule.states > 2:
        return f"runs rules of two states only, not {setup.rule}"
    return protocol.needs_open_plane(setup) or protocol.needs_logic(setup)


def _pays(engine: "HashLifeEngine") -> bool:
    from conwaylab.engines.streamlife.survey import streamlife_pays

    return streamlife_pays(engine)


STREAMLIFE = replace(
    HASHLIFE,
    name="streamlife",
    make=_make_engine,
    refusal=_refusal,
    is_ready=partial(are_loops_built, "hashlife", "streamlife"),
    layering=protocol.Layering(HASHLIFE, _pays, lambda old, new: new.take_over_from(old)),
)
