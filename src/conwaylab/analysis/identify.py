"""What `identify` answers."""

from dataclasses import dataclass

from conwaylab.analysis.census import names_of, table_lines


@dataclass(frozen=True)
class Identity:
    """What a pattern is. A field that does not apply is None.

    `kind` is dies, still life, oscillator, spaceship, gun, settles or unsettled. `generation` is
    when it died or settled, or how far it was followed if it did neither, and `population` is its
    population then. `heat` is how many cells change in a generation, on average. `followed` is how
    many generations an unsettled pattern was given.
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

    def __str__(self) -> str:
        lines = [(f"{self.name}: " if self.name else "") + self._verdict()]
        if self.population_range:
            low, high = self.population_range
            lines.append(f"population {low}" + (f" to {high}" if high > low else ""))
        if self.heat:
            lines.append(f"heat {self.heat:g}")
        if self.apgcode:
            lines.append(f"apgcode {self.apgcode}")
        if self.objects:
            lines += table_lines(self.objects, names_of(self.objects, self.rule))
        return "\n".join(lines)

    def _verdict(self) -> str:
        return {
            "dies": f"dies out at generation {self.generation}",
            "still life": "still life",
            "spaceship": f"spaceship, period {self.period}, "
            f"moving {self.displacement}: {self.speed}",
            "settles": f"settles at generation {self.generation} with {self.population} cells, "
            f"period {self.period}",
            "unsettled": f"not settled after {self.followed} generations",
        }.get(self.kind, f"{self.kind}, period {self.period}")
