"""This module defines one row of a benchmark's table, and how the row is printed."""

from typing import NamedTuple


class Row(NamedTuple):
    """A Row holds one measured value. Its target, if it has one, is `at_least` or `at_most`."""

    label: str
    value: float
    at_least: float | None = None
    at_most: float | None = None

    def markdown(self):
        """Return the label, the value and the target as a line of a Markdown table."""
        value = f"{self.value:,.0f}" if 1000 <= self.value < 1e6 else f"{self.value:.3g}"
        return f"| {self.label} | {value} | {self._describe_target()} |"

    def _describe_target(self):
        if self.at_least is not None:
            target = f">= {self.at_least:g}"
            is_met = self.value >= self.at_least
        elif self.at_most is not None:
            target = f"<= {self.at_most:g}"
            is_met = self.value <= self.at_most
        else:
            return ""
        return target if is_met else f"{target} **missed**"
