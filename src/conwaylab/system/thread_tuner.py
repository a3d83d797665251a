"""Finds the fastest number of threads for a job by measuring while the job runs.

Threads that share fine-grained work can slow each other down: when there is too little work, when
their cores share no cache, or when other programs are using those cores. None of that can be
predicted.
"""

_TRIAL_SECONDS = 0.004
_MIN_INTERVAL_SECONDS, _MAX_INTERVAL_SECONDS = 0.04, 0.32
_MIN_SPEEDUP = 1.1  # A trial must be faster than the best count by more than this factor.


class ThreadCountTuner:
    """A ThreadCountTuner tunes a thread count by hill climbing.

    The caller works with `threads` threads and reports its progress. After each interval at the
    best count so far, the tuner runs a short trial with twice or half as many, and keeps the new
    count if it is clearly faster.
    """

    def __init__(self, initial_threads: int, max_threads: int) -> None:
        self.threads = self._best = initial_threads
        self._max_threads = max_threads
        self._tries_more = True  # If this is set, the next trial doubles the count.
        self._interval = _MIN_INTERVAL_SECONDS
        self._best_rate = 0.0
        self._work = self._seconds = 0.0

    @property
    def is_trial(self) -> bool:
        return self.threads != self._best

    def record_progress(self, work: float, seconds: float) -> None:
        """Record that `threads` threads did `work` in `seconds`, and perhaps change `threads`.

        `work` can be in any unit that is the same in every call.
        """
        self._work += work
        self._seconds += seconds
        if self._seconds < (_TRIAL_SECONDS if self.is_trial else self._interval):
            return
        rate = self._work / self._seconds
        self._work = self._seconds = 0.0
        if not self.is_trial:
            self._start_trial(rate)
        elif rate <= _MIN_SPEEDUP * self._best_rate:
            # The trial lost. Go back, wait longer, and try the other direction next time.
            self.threads = self._best
            self._tries_more = not self._tries_more
            self._interval = min(2 * self._interval, _MAX_INTERVAL_SECONDS)
        else:
            self._best = self.threads
            self._interval = _MIN_INTERVAL_SECONDS
            if self._tries_more and self._best < self._max_threads:
                self._start_trial(rate)

    def _start_trial(self, rate: float) -> None:
        """Record `rate` as the speed of the best count, and switch to twice or half that count."""
        best = self._best
        self._best_rate = rate
        self._tries_more = best == 1 or (self._tries_more and best < self._max_threads)
        self.threads = min(2 * best, self._max_threads) if self._tries_more else (best + 1) // 2
