"""The colours of cells."""

Colour = tuple[int, int, int]

DEAD: Colour = (255, 255, 255)
LIVE: Colour = (22, 42, 82)
GRID: Colour = (222, 227, 235)


def blend(first: Colour, last: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, last, strict=True))
    return red, green, blue


def dying_colours(
    count: int, youngest: Colour = (214, 64, 38), oldest: Colour = (252, 214, 140)
) -> list[Colour]:
    """A colour for each dying state, fading with age."""
    return [blend(youngest, oldest, age / max(count - 1, 1)) for age in range(count)]
