"""Sets of counts, held as runs."""

from collections.abc import Iterable

from conwaylab.core.rule_forms import Spans


def merged(spans: Iterable[tuple[int, int]]) -> Spans:
    runs: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if runs and first <= runs[-1][1] + 1:
            runs[-1] = runs[-1][0], max(runs[-1][1], last)
        elif first <= last:
            runs.append((first, last))
    return tuple(runs)


def has(spans: Spans, count: int) -> bool:
    return any(first <= count <= last for first, last in spans)


def shifted(spans: Spans, more: int) -> Spans:
    return tuple((first + more, last + more) for first, last in spans)


def mirrored(spans: Spans, total: int) -> Spans:
    """What is left of `total` by each count."""
    return tuple((total - last, total - first) for first, last in reversed(spans))


def others(spans: Spans, lowest: int, highest: int) -> Spans:
    firsts = lowest, *(max(last + 1, lowest) for _, last in spans)
    lasts = *(min(first - 1, highest) for first, _ in spans), highest
    return tuple(gap for gap in zip(firsts, lasts, strict=True) if gap[0] <= gap[1])


def spelt(spans: Spans, dash: str) -> list[str]:
    return [f"{first}{dash}{last}" if first < last else str(first) for first, last in spans]
