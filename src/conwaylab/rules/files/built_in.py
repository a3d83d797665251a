"""The tables that need no file. Their names and state numbers are Golly's."""

from itertools import product

_HEADINGS = "north", "east", "south", "west"


def _wireworld() -> str:
    """A head becomes a tail, a tail wire, and wire a head beside one or two heads."""
    return "\n".join(
        [
            "@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:permute",
            *(f"var {name}={{0,1,2,3}}" for name in "abcdefgh"),
            *(f"var {name}={{0,2,3}}" for name in "tuvwxyz"),
            "1,a,b,c,d,e,f,g,h,2\n2,a,b,c,d,e,f,g,h,3",
            "3,1,t,u,v,w,x,y,z,1\n3,1,1,u,v,w,x,y,z,1",
            "@NAMES\n0 empty\n1 electron head\n2 electron tail\n3 wire",
            "@COLORS\n0 32 34 40\n1 60 150 255\n2 255 255 255\n3 240 140 30",
        ]
    )


def _langtons_ant() -> str:
    """An ant turns right on white and left on black, flips that square and steps forward. Ants
    that step onto one square vanish.
    """

    def ant(square: int, heading: int) -> int:
        return 2 + 4 * square + heading % 4

    def variable(name: str, states: set[int]) -> str:
        return f"var {name}={{{','.join(map(str, sorted(states)))}}}"

    lines = ["@TABLE\nn_states:10\nneighborhood:vonNeumann\nsymmetries:none"]
    for side, name in enumerate(_HEADINGS):
        arriving = {ant(0, side + 1), ant(1, side + 3)}
        lines.append(variable(f"from_{name}", arriving))
        lines.append(variable(f"not_{name}", set(range(10)) - arriving))
        lines.append(variable(name, set(range(10))))
    for square, colour in enumerate(("white", "black")):
        lines.append(variable(colour, {square, *(ant(1 - square, n) for n in range(4))}))
        for side, only in enumerate(_HEADINGS):
            around = (f"{'from' if name == only else 'not'}_{name}" for name in _HEADINGS)
            lines.append(f"{colour},{','.join(around)},{ant(square, side + 2)}")
        lines.append(f"{colour},{','.join(_HEADINGS)},{square}")
    names, colours = ["@NAMES\n0 white\n1 black"], ["@COLORS\n0 255 255 255\n1 40 44 52"]
    for (square, colour), heading in product(enumerate(("white", "black")), range(4)):
        names.append(f"{ant(square, heading)} ant on {colour}, facing {_HEADINGS[heading]}")
        colours.append(f"{ant(square, heading)} {240 - 70 * square} {30 + 30 * heading} 40")
    return "\n".join([*lines, *names, *colours])


NAMES = {"WireWorld": _wireworld, "Langtons-Ant": _langtons_ant}
