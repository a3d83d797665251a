"""The policy of the `auto` engine: which engine should run next, and for how long.

Nothing predicts which engine will be fastest on a pattern, so they race. The *leader*, the fastest
so far, runs for a time slice, and then another engine may take the cells for a shorter *trial*. To
move the cells is a *handover*. A trial makes real progress, and trials are limited to a share of
the time. A *rate* is in generations a second, and a *job* is one request to reach a generation.

Three traits of an EngineKind matter here:

- A *sparse* engine spends nothing on empty space, so it is nearly always worth a trial against one
  that is not.
- An engine that *learns* (HashLife) can speed up without limit as its cache fills. It gets a larger
  share when the leader could not finish soon. If it comes close to the leader, its trial goes on,
  and is charged only for the time lost.
- An engine with a *forecast* (the GPU) is slow to start. It gets one trial, as soon as the rest of
  the job would repay the handover, and while it leads only a sparse engine may challenge it.

This module starts no engine and reads no clock. `auto.py` does both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conwaylab.engines.protocol import EngineKind, EngineSetup, Measurable

MIN_SLICE_SECONDS = 0.01
TRIAL_SHARE = 0.1  # An engine's trials may take this share of the time so far.
_SINGLE_ENGINE_SLICE_SECONDS = 1.0
_FORECAST_TRIAL_SECONDS = 0.1
_MIN_SECONDS_LEFT_FOR_TRIAL = 0.25
# A job must last this long to be worth loading another engine's code, or compiling that code.
_MIN_JOB_SECONDS_TO_LOAD = 0.1
_MIN_JOB_SECONDS_TO_COMPILE = 1.0
_HANDOVER_SECONDS_PER_CELL = 2e-7
_MAX_COUNT = 1e18  # Counts of generations and cells are capped, since they could overflow a float.


class TimeSlice(NamedTuple):
    """A TimeSlice says which engine is to run, and for how long."""

    kind: EngineKind
    seconds: float


@dataclass
class _EngineTiming:
    """An _EngineTiming holds what the race has measured of one engine."""

    rate: float = 0.0  # in its last slice, or 0 if it has not run
    trial_seconds: float = 0.0  # the time that its trials have been charged
    retry_at: float = 0.0  # It gets no trial until the race has run for this many seconds.
    has_failed: bool = False


class Race:
    """A Race plans the time slices for one pattern.

    Call `begin_slice`, then `record_work` until no seconds are left, and then `next_slice`.
    """

    def __init__(self, kinds: Sequence[EngineKind], setup: EngineSetup) -> None:
        self._setup = setup
        # Sparse engines are tried first, because they have the most to gain.
        sparse_first = sorted(kinds, key=lambda kind: not kind.is_sparse)
        self._timings = {kind: _EngineTiming() for kind in sparse_first}
        self._elapsed = self._earlier_jobs_seconds = self._handover_seconds = 0.0
        self.restart_with(kinds[0])

    @property
    def seconds_left(self) -> float:
        """The time that remains in the current slice."""
        return self._slice_length - self._slice_seconds

    @property
    def rate(self) -> float:
        """The running engine's rate in its last finished slice."""
        return self._timings[self._running].rate

    def begin_slice(self, time_slice: TimeSlice, handover_seconds: float | None = None) -> None:
        """Start a slice. If the engine has changed, say how long the handover took."""
        self._running, self._slice_length = time_slice
        self._slice_seconds = 0.0
        self._slice_generations = 0
        self._planned: TimeSlice | None = None
        if handover_seconds is not None:
            self._handover_seconds = handover_seconds

    def restart_with(self, kind: EngineKind) -> None:
        """Make an engine the leader, because it has the cells for some reason other than speed."""
        self._leader = kind
        self.begin_slice(TimeSlice(kind, MIN_SLICE_SECONDS))

    def begin_job(self) -> None:
        """Record that the caller has asked for a new target generation."""
        self._earlier_jobs_seconds = self._elapsed

    def record_work(self, generations: int, seconds: float) -> None:
        self._slice_generations += generations
        self._slice_seconds += seconds

    def mark_failed(self, kind: EngineKind) -> None:
        self._timings[kind].has_failed = True

    def fallbacks(self) -> list[EngineKind]:
        """Return the engines that may take over after a failure: the sparse ones, if any exist."""
        kinds = [kind for kind in self._timings if kind.is_sparse] or self._timings
        return [kind for kind in kinds if not self._timings[kind].has_failed]

    def next_slice(self, remaining: int, cells: Measurable) -> TimeSlice:
        """Return the next slice, with `remaining` generations to go.

        The answer stays the same until a slice begins, so an interrupted handover can be retried.
        """
        if not self._planned:
            self._planned = self._plan(float(min(remaining, _MAX_COUNT)), cells)
        return self._planned

    def _plan(self, remaining: float, cells: Measurable) -> TimeSlice:
        """Score the slice that has just ended, and choose the next."""
        running, timing = self._running, self._timings[self._running]
        # A slice with no progress counts as half a generation, so that no rate is 0.
        rate = max(min(self._slice_generations, _MAX_COUNT), 0.5) / self._slice_seconds
        # An engine that learns progresses in rare, long jumps, so its rate may fall only slowly.
        timing.rate = max(rate, 0.85 * timing.rate) if running.learns else rate
        self._elapsed += self._slice_seconds
        if len(self._timings) == 1:
            return TimeSlice(running, _SINGLE_ENGINE_SLICE_SECONDS)
        was_trial = running is not self._leader
        self._leader = max(running, self._leader, key=lambda kind: self._timings[kind].rate)
        if self._leader is not running:
            best = self._timings[self._leader].rate
            is_close = was_trial and running.learns and 2 * rate > best
            timing.trial_seconds += self._slice_seconds * (1 - rate / best if is_close else 1)
            if is_close and timing.trial_seconds < self._trial_budget(running, remaining / best):
                return TimeSlice(running, self._slice_length)
            timing.trial_seconds += 2 * self._handover_seconds  # The cells went there and back.
        trial = None if was_trial else self._next_trial(remaining, cells)
        return trial or TimeSlice(self._leader, max(self._elapsed / 8, MIN_SLICE_SECONDS))

    def _next_trial(self, remaining: float, cells: Measurable) -> TimeSlice | None:
        """Return a trial for the first engine that is due one, or None."""
        time_left = remaining / self.rate
        for kind, timing in self._timings.items():
            if timing.has_failed:
                continue
            if kind.forecast and not timing.rate:
                rate, handover = kind.forecast(self._setup)
                if self._expected_seconds(time_left) * (1 - self.rate / rate) > 2 * handover:
                    return TimeSlice(kind, _FORECAST_TRIAL_SECONDS)
            if kind.forecast or (self._running.forecast and not kind.is_sparse):
                continue
            trial = TimeSlice(kind, self._trial_budget(kind, time_left) - timing.trial_seconds)
            # Each trial must be worth its handover, and trials grow longer as they grow rarer.
            min_seconds = max(MIN_SLICE_SECONDS, self._handover_seconds, timing.trial_seconds / 2)
            if kind is self._running or trial.seconds < min_seconds:
                continue
            if self._elapsed < timing.retry_at or not self._is_job_long_enough(kind, time_left):
                continue
            if self._is_sparser(kind) or self._is_promising(trial, remaining, cells):
                return trial
            timing.retry_at = 1.5 * self._elapsed  # Even the estimate takes time, so back off.
        return None

    def _trial_budget(self, kind: EngineKind, time_left: float) -> float:
        """Return the seconds that all of an engine's trials so far may cost."""
        extra = min(0.02 * time_left, 0.65 * self._elapsed) if kind.learns else 0
        return TRIAL_SHARE * self._elapsed + MIN_SLICE_SECONDS + extra

    def _is_sparser(self, kind: EngineKind) -> bool:
        """Return whether this engine skips empty space while the running engine does not."""
        return kind.is_sparse and not self._running.is_sparse

    def _is_job_long_enough(self, kind: EngineKind, time_left: float) -> bool:
        """Return whether the job could repay the time to start this engine and try it."""
        is_nearly_over = self._expected_seconds(time_left) < _MIN_SECONDS_LEFT_FOR_TRIAL
        if is_nearly_over and not self._is_sparser(kind):
            return False
        total = self._elapsed + time_left
        if total >= _MIN_JOB_SECONDS_TO_COMPILE:
            return True
        return total >= _MIN_JOB_SECONDS_TO_LOAD and kind.is_ready()

    def _expected_seconds(self, time_left: float) -> float:
        """Return the expected time still to come. A caller with many past jobs will have more."""
        return time_left + self._earlier_jobs_seconds / 2

    def _is_promising(self, trial: TimeSlice, remaining: float, cells: Measurable) -> bool:
        """Return whether the handover is cheap, and the engine's estimate beats the leader."""
        handover = min(cells.population(), _MAX_COUNT) * _HANDOVER_SECONDS_PER_CELL
        if handover > min(trial.seconds, self._expected_seconds(remaining / self.rate) / 8):
            return False
        estimate = trial.kind.speed(cells)
        if self._running.learns:
            # To leave this engine loses the jump length that it has built up. So the other must be
            # clearly faster, and all the more so if it could not finish within 30 seconds.
            required_gain = 2 if remaining < 30 * estimate else 8
            if measured := self._timings[trial.kind].rate:
                estimate = min(estimate, 2 * measured)
            estimate /= required_gain
        return estimate > self.rate
