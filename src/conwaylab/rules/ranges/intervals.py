"""Sets of neighbour counts, held as `Intervals`: sorted, inclusive (first, last) intervals."""

from collections.abc import Iterable

from conwaylab.core.rule_forms import Intervals


def merge(spans: Iterable[tuple[int, int]]) -> Intervals:
    """Sort intervals, join those that touch or overlap, and drop the empty ones."""
    runs: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if runs and first <= runs[-1][1] + 1:
            runs[-1] = runs[-1][0], max(runs[-1][1], last)
        elif first <= last:
            runs.append((first, last))
    return tuple(runs)


def contains(spans: Intervals, count: int) -> bool:
    return any(first <= count <= last for first, last in spans)


def shift(spans: Intervals, amount: int) -> Intervals:
    """Return the set with `amount` added to each count."""
    return tuple((first + amount, last + amount) for first, last in spans)


def subtract_from(spans: Intervals, total: int) -> Intervals:
    """Return the set of `total - count` for each count."""
    return tuple((total - last, total - first) for first, last in reversed(spans))


def complement(spans: Intervals, lowest: int, highest: int) -> Intervals:
    """Return the counts from `lowest` to `highest` that are not in the set."""
    firsts = lowest, *(max(last + 1, lowest) for _, last in spans)
    lasts = *(min(first - 1, highest) for first, _ in spans), highest
    return tuple(gap for gap in zip(firsts, lasts, strict=True) if gap[0] <= gap[1])


def spell(spans: Intervals, dash: str) -> list[str]:
    """Return the text of each interval, such as "4-9", or "12" for a single count."""
    return [f"{first}{dash}{last}" if first < last else str(first) for first, last in spans]
