"""The colours of cells."""

from typing import NamedTuple

from conwaylab.core.rule import Colour, Rule, Shade

DEAD: Colour = (255, 255, 255)
LIVE: Colour = (22, 42, 82)
GRID: Colour = (222, 227, 235)


class Theme(NamedTuple):
    dead: Colour
    live: Colour
    youngest: Colour  # of the dying
    oldest: Colour

    def colour(self, shade: Shade) -> Colour:
        if shade.colour:
            return shade.colour
        if shade.kind == "dying":
            ends = zip(self.youngest, self.oldest, strict=True)
            red, green, blue = (round(a + (b - a) * shade.age) for a, b in ends)
            return red, green, blue
        return self.live if shade.kind == "live" else self.dead


PAPER = Theme(DEAD, LIVE, (214, 64, 38), (252, 214, 140))


def grid_colour(rule: Rule) -> Colour:
    """Lines that are faint against the rule's empty space."""
    if not (own := rule.colours[0].colour):
        return GRID
    red, green, blue = (part + (128 - part) // 4 for part in own)
    return red, green, blue
