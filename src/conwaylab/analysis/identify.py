"""What `identify` answers."""

from dataclasses import dataclass, field

from conwaylab.analysis.census import rule_note, table_lines
from conwaylab.analysis.reporting import not_settled
from conwaylab.catalog.names import common_name
from conwaylab.core.errors import printable


@dataclass(frozen=True)
class Identity:
    """What a pattern is. A field that does not apply is None.

    `kind` is dies, still life, oscillator, spaceship, gun, puffer, rake, settles or unsettled.
    `generation` is when it died or settled, or how far it was followed if it is unsettled, and
    `population` is its population then. `heat` is how many cells change in a generation, on
    average. `emits` counts what a gun, puffer or rake makes in each period, and `names` has the
    names of those objects or of `objects`.

    An unsettled pattern was `followed` for so many generations, until its generations, timeout or
    cells `ran_out`. Its `growth_estimate`, linear or quadratic, is only how its population looks.
    """

    kind: str
    rule: str
    generation: int
    population: int | None = None
    period: int | None = None
    displacement: tuple[int, int] | None = None
    speed: str | None = None
    population_range: tuple[int, int] | None = None
    heat: float | None = None
    apgcode: str | None = None
    name: str | None = None
    objects: dict[str, int] | None = None
    followed: int | None = None
    emits: dict[str, int] | None = None
    ran_out: str | None = None
    growth_estimate: str | None = None
    names: dict[str, str] | None = field(default=None, compare=False)

    def __str__(self) -> str:
        lines = [(f"{self.name}: " if self.name else "") + self._verdict() + rule_note(self.rule)]
        if self.population_range:
            low, high = self.population_range
            lines.append(f"population {low}" + (f" to {high}" if high > low else ""))
        if self.heat:
            lines.append(f"heat {self.heat:g}")
        if self.apgcode:
            lines.append(f"apgcode {self.apgcode}")
        if self.growth_estimate:
            lines.append(f"its growth looks {self.growth_estimate} (an estimate, not a proof)")
        if counts := self.objects or self.emits:
            lines += ["in each period it makes"] * bool(self.emits)
            lines += table_lines(counts, self._names(counts))
        return "\n".join(map(printable, lines))

    def _names(self, counts: dict[str, int]) -> dict[str, str]:
        if self.names is None and self.rule == "B3/S23":  # a pickle of version 1 has none
            return {code: common_name(code) or "" for code in counts}
        return self.names or {}

    def _verdict(self) -> str:
        motion = f", moving {self.displacement}: {self.speed}" if self.speed else ""
        return {
            "dies": f"dies out at generation {self.generation}",
            "still life": "still life",
            "settles": f"settles at generation {self.generation} with {self.population} cells, "
            f"period {self.period}",
            "unsettled": not_settled(self.followed, self.ran_out),
        }.get(self.kind, f"{self.kind}, period {self.period}{motion}")
