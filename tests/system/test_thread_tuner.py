"""A ThreadCountTuner finds how many threads are worth using."""

import pytest

from conwaylab.system.thread_tuner import ThreadCountTuner


@pytest.mark.parametrize("first", [1, 12])
@pytest.mark.parametrize(
    ("rate", "best"),
    [
        (lambda n: n, {12}),
        (lambda n: 1 / n, {1}),
        (lambda n: min(n, 16 / n), {3, 4}),
    ],
)
def test_the_tuner_finds_the_best_count_and_spends_little_on_trials(first, rate, best):
    tuner, used = ThreadCountTuner(first, 12), []
    for _ in range(5000):
        used.append(tuner.threads)
        tuner.record_progress(rate(tuner.threads) / 1000, 0.001)
    assert sum(count in best for count in used[1000:]) > 0.97 * 4000


def test_the_tuner_follows_a_change_and_keeps_to_one_core():
    tuner, one_core = ThreadCountTuner(1, 2), ThreadCountTuner(1, 1)
    for speedup, expected in ((1.8, 2), (0.7, 1), (1.8, 2)):
        used = []
        for _ in range(1500):
            used.append(tuner.threads)
            tuner.record_progress(speedup if tuner.threads == 2 else 1, 0.001)
            one_core.record_progress(1, 0.001)
            assert one_core.threads == 1
        assert used[1000:].count(expected) > 480
