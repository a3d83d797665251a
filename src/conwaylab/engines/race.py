"""Which engine should run next, and for how long. This touches no engine and reads no clock.

Nothing predicts which engine will win, so they race: the fastest so far runs for a stretch, and
then another may take the cells for a shorter trial. A trial makes real progress, and trials are
held to a share of the time. That share grows for an engine that learns when the leader could not
finish soon, because only such an engine can speed up without limit. If it comes close, its trial
goes on, and is charged only for the time lost.

An engine with a forecast is the exception. It gets one trial, as soon as the rest of the job would
repay its handover, and while it leads only a sparse engine may challenge it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conwaylab.engines.protocol import EngineKind, EngineSetup, Measurable

SHORTEST_STRETCH = 0.01
TRIAL_SHARE = 0.1
_UNOPPOSED_STRETCH = 1.0
_FORECAST_TRIAL_SECONDS = 0.1
_TOO_LATE_SECONDS = 0.25  # a job with less than this to go cannot repay a trial
# A job shorter than these is not worth loading, or compiling, another engine for.
_LOADING_SECONDS, _COMPILING_SECONDS = 0.1, 1.0
_HANDOVER_SECONDS_PER_CELL = 2e-7
_FOREVER = 1e18


class TimeSlice(NamedTuple):
    kind: EngineKind
    seconds: float


@dataclass
class _EngineTiming:
    rate: float = 0.0  # generations a second in its last stretch
    trial_seconds: float = 0.0
    not_before: float = 0.0
    has_failed: bool = False


class Race:
    """Call `begin`, then `note` each piece of work until no seconds are left, and then `review`."""

    def __init__(self, kinds: Sequence[EngineKind], setup: EngineSetup) -> None:
        self._setup = setup
        # Sparse engines are tried first, having the most to gain.
        self._records = {
            kind: _EngineTiming() for kind in sorted(kinds, key=lambda k: not k.is_sparse)
        }
        self._elapsed = self._earlier_jobs_seconds = self._handover_seconds = 0.0
        self.restart_with(kinds[0])

    @property
    def seconds_left(self) -> float:
        return self._stretch_length - self._stretch_seconds

    @property
    def rate(self) -> float:
        """The running engine's generations a second, as of the last review."""
        return self._records[self.runner].rate

    def begin(self, turn: TimeSlice, handover_seconds: float | None = None) -> None:
        self.runner, self._stretch_length = turn
        self._stretch_seconds, self._stretch_generations = 0.0, 0
        self._planned: TimeSlice | None = None
        if handover_seconds is not None:
            self._handover_seconds = handover_seconds

    def restart_with(self, kind: EngineKind) -> None:
        """This engine has the cells for some reason other than its speed."""
        self._leader = kind
        self.begin(TimeSlice(kind, SHORTEST_STRETCH))

    def begin_job(self) -> None:
        """The caller has asked for a new goal."""
        self._earlier_jobs_seconds = self._elapsed

    def note(self, generations: int, seconds: float) -> None:
        self._stretch_generations += generations
        self._stretch_seconds += seconds

    def retire(self, kind: EngineKind) -> None:
        self._records[kind].has_failed = True

    def rescuers(self) -> list[EngineKind]:
        """Who is left to take what another could not hold: the sparse ones, if there are any."""
        kinds = [kind for kind in self._records if kind.is_sparse] or self._records
        return [kind for kind in kinds if not self._records[kind].has_failed]

    def review(self, remaining: int, cells: Measurable) -> TimeSlice:
        """The next turn, with so many generations to go. It stands until a turn begins."""
        self._planned = self._planned or self._plan(float(min(remaining, _FOREVER)), cells)
        return self._planned

    def _plan(self, remaining: float, cells: Measurable) -> TimeSlice:
        runner, record = self.runner, self._records[self.runner]
        rate = max(min(self._stretch_generations, _FOREVER), 0.5) / self._stretch_seconds
        # One that learns finishes jumps at long intervals, so a stretch without one only dents it.
        record.rate = max(rate, 0.85 * record.rate) if runner.learns else rate
        self._elapsed += self._stretch_seconds
        if len(self._records) == 1:
            return TimeSlice(runner, _UNOPPOSED_STRETCH)
        was_trial = runner is not self._leader
        self._leader = max(runner, self._leader, key=lambda kind: self._records[kind].rate)
        if self._leader is not runner:
            best = self._records[self._leader].rate
            is_close = was_trial and runner.learns and 2 * rate > best
            record.trial_seconds += self._stretch_seconds * (1 - is_close * rate / best)
            if is_close and record.trial_seconds < self._allowance(runner, remaining / best):
                return TimeSlice(runner, self._stretch_length)
            record.trial_seconds += 2 * self._handover_seconds
        trial = None if was_trial else self._next_trial(remaining, cells)
        return trial or TimeSlice(self._leader, max(self._elapsed / 8, SHORTEST_STRETCH))

    def _next_trial(self, remaining: float, cells: Measurable) -> TimeSlice | None:
        time_left = remaining / self.rate
        for kind, record in self._records.items():
            if kind.forecast and not record.rate and not record.has_failed:
                rate, handover = kind.forecast(self._setup)
                if self._seconds_to_come(time_left) * (1 - self.rate / rate) > 2 * handover:
                    return TimeSlice(kind, _FORECAST_TRIAL_SECONDS)
            if kind.forecast or (self.runner.forecast and not kind.is_sparse):
                continue
            trial = TimeSlice(kind, self._allowance(kind, time_left) - record.trial_seconds)
            least = max(SHORTEST_STRETCH, self._handover_seconds, record.trial_seconds / 2)
            if kind is self.runner or record.has_failed or trial.seconds < least:
                continue
            if self._elapsed < record.not_before or not self._has_time_for(kind, time_left):
                continue
            if self._spares_space(kind) or self._is_promising(trial, remaining, cells):
                return trial
            record.not_before = 1.5 * self._elapsed  # even asking has a cost
        return None

    def _allowance(self, kind: EngineKind, time_left: float) -> float:
        """The seconds that all of an engine's trials so far may cost."""
        extra = min(0.02 * time_left, 0.65 * self._elapsed) if kind.learns else 0
        return TRIAL_SHARE * self._elapsed + SHORTEST_STRETCH + extra

    def _spares_space(self, kind: EngineKind) -> bool:
        """Leaving empty space alone is so nearly always a gain that it needs no estimate."""
        return kind.is_sparse and not self.runner.is_sparse

    def _has_time_for(self, kind: EngineKind, time_left: float) -> bool:
        if not self._spares_space(kind) and self._seconds_to_come(time_left) < _TOO_LATE_SECONDS:
            return False
        job = self._elapsed + time_left
        return job >= _COMPILING_SECONDS or (job >= _LOADING_SECONDS and kind.is_ready())

    def _seconds_to_come(self, time_left: float) -> float:
        """A caller who has asked for one job after another will probably ask for more."""
        return time_left + self._earlier_jobs_seconds / 2

    def _is_promising(self, trial: TimeSlice, remaining: float, cells: Measurable) -> bool:
        handover = min(cells.population(), _FOREVER) * _HANDOVER_SECONDS_PER_CELL
        if handover > min(trial.seconds, self._seconds_to_come(remaining / self.rate) / 8):
            return False
        hope = trial.kind.speed(cells)
        if self.runner.learns:
            # Leaving it throws away its stride, so the other must be clearly better.
            known = self._records[trial.kind].rate
            hope = min(hope, 2 * known or hope) / (2 if remaining < 30 * hope else 8)
        return hope > self.rate
