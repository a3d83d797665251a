"""The policy by which the `auto` engine moves between an engine and a layer over it.

A *layer* (StreamLife) is its *base* engine (HashLife) with an addition that is much faster on a few
patterns, and slower on the rest. The two do not race. Both need a large cache and are slow until it
fills, so a short trial would say nothing. They take one place in the race instead, and the layer's
EngineKind judges from the work done so far which of them should fill it.
"""

import math
from collections.abc import Sequence

from conwaylab.core.errors import EngineUnavailable
from conwaylab.engines.protocol import Engine, EngineKind
from conwaylab.engines.race import TimeSlice

_FIRST_REVIEW_SECONDS = 0.03
_MIN_SECONDS_TO_COMPILE = 2.0  # The base must have run this long to be worth compiling the layer.
_MIN_GENERATIONS = 1024  # In a shorter job, ships move too little for a layer to gain.
# Reviews grow rarer. These are the factors by which the time must grow before the next one.
_WAIT_IN_BASE = 1.3
_WAIT_IN_LAYER = 2
_WAIT_AFTER_LAYER = 4
# A layer gains nothing until it has learnt what the base knew. Its trial therefore lasts for the
# longest of these: a minimum, a share of the time so far, and a multiple of the time that the base
# took for its first _MIN_GENERATIONS. The share is smaller after the first trial on the same cells.
_MIN_LAYER_SECONDS = 0.25
_FIRST_TRIAL_SHARE = 0.5
_LATER_TRIAL_SHARE = 0.25
_LAYER_START_FACTOR = 4


class LayerSwitch:
    """A LayerSwitch says whether a layer or its base is to run, if the engines include both."""

    def __init__(self, kinds: Sequence[EngineKind]) -> None:
        layers = (kind for kind in kinds if kind.layering and kind.layering.base in kinds)
        self._layer = next(layers, None)
        self._layering = self._layer.layering if self._layer else None
        self.racing_kinds = [kind for kind in kinds if kind is not self._layer]
        self._is_layer_chosen = False
        self.restart()

    def restart(self) -> None:
        """Begin the timing anew, for new cells. A chosen layer stays, since it may know them."""
        self._seconds = 0.0  # that the base and the layer have run
        self._generations = 0
        self._start_seconds = 0.0  # for the first _MIN_GENERATIONS
        self._trial_share = _FIRST_TRIAL_SHARE
        self._next_review = _MIN_LAYER_SECONDS if self._is_layer_chosen else _FIRST_REVIEW_SECONDS

    def racing_kind(self, kind: EngineKind) -> EngineKind:
        """Return the engine in whose place this one races, which for the layer is its base."""
        return self._layering.base if self._layering and kind is self._layer else kind

    def _is_layer_or_base(self, kind: EngineKind) -> bool:
        return self._layering is not None and self.racing_kind(kind) is self._layering.base

    def kinds_to_try(self, kind: EngineKind) -> list[EngineKind]:
        """Return the engines that may run when the race asks for this one, with the best first."""
        if self._layer and self._is_layer_chosen and self._is_layer_or_base(kind):
            return [self._layer, kind]
        return [kind]

    def record_work(self, kind: EngineKind, generations: int, seconds: float) -> None:
        if self._is_layer_or_base(kind):
            self._seconds += seconds
            if self._generations < _MIN_GENERATIONS:
                self._generations += generations
                self._start_seconds = self._seconds

    def review(self, kind: EngineKind, engine: Engine, remaining: int) -> TimeSlice | None:
        """Choose again between the layer and its base, if one has just run and it is time to.

        If the layer is to start, return its first time slice. That overrules the race, in which
        the base may be losing to an engine that the layer would beat.
        """
        layer, layering, seconds = self._layer, self._layering, self._seconds
        if not (layer and layering and self._is_layer_or_base(kind)) or seconds < self._next_review:
            return None
        if kind is layer:
            self._is_layer_chosen = layering.pays(engine)
            wait = _WAIT_IN_LAYER if self._is_layer_chosen else _WAIT_AFTER_LAYER
            self._next_review = seconds * wait
            return None
        may_start = remaining >= _MIN_GENERATIONS and (
            seconds >= _MIN_SECONDS_TO_COMPILE or layer.is_ready()
        )
        try:
            pays = may_start and layering.pays(engine)
        except EngineUnavailable:
            self.give_up_layer()
            return None
        if not pays:
            self._next_review = seconds * _WAIT_IN_BASE
            return None
        self._is_layer_chosen = True
        start_seconds = _LAYER_START_FACTOR * self._start_seconds
        first_slice = max(_MIN_LAYER_SECONDS, self._trial_share * seconds, start_seconds)
        self._trial_share = _LATER_TRIAL_SHARE
        self._next_review = seconds + first_slice
        return TimeSlice(layering.base, first_slice)

    def take_over(self, old: Engine, new: Engine) -> None:
        """Let the layer or its base take over from the other, whose cells it has been given."""
        assert self._layering
        self._layering.take_over(old, new)

    def give_up_layer(self) -> None:
        """Use only the base from now on, because the layer has failed."""
        self._is_layer_chosen = False
        self._next_review = math.inf
