"""How many threads to use, found by trying.

Threads that share fine-grained work can slow each other down: if there is too little of it, if
their cores share no cache, or if other programs have those cores. None of that can be foreseen.
"""

_TRIAL_SECONDS = 0.004
_SHORTEST_STRETCH, _LONGEST_STRETCH = 0.04, 0.32
_MARGIN = 1.1  # by which a trial must win


class Throttle:
    """After each stretch, it briefly tries twice or half as many."""

    def __init__(self, first: int, most: int) -> None:
        self.threads = self._best = first
        self._most, self._tries_more = most, True
        self._stretch, self._best_rate = _SHORTEST_STRETCH, 0.0
        self._work = self._seconds = 0.0

    @property
    def is_trial(self) -> bool:
        return self.threads != self._best

    def note(self, work: float, seconds: float) -> None:
        """What `threads` have done, in any steady unit."""
        self._work, self._seconds = self._work + work, self._seconds + seconds
        if self._seconds < (_TRIAL_SECONDS if self.is_trial else self._stretch):
            return
        rate, self._work, self._seconds = self._work / self._seconds, 0.0, 0.0
        if not self.is_trial:
            self._try_another(rate)
        elif rate <= _MARGIN * self._best_rate:
            self.threads, self._tries_more = self._best, not self._tries_more
            self._stretch = min(2 * self._stretch, _LONGEST_STRETCH)
        else:
            self._best, self._stretch = self.threads, _SHORTEST_STRETCH
            if self._tries_more and self._best < self._most:
                self._try_another(rate)

    def _try_another(self, rate: float) -> None:
        best, self._best_rate = self._best, rate
        self._tries_more = best == 1 or (self._tries_more and best < self._most)
        self.threads = min(2 * best, self._most) if self._tries_more else (best + 1) // 2
