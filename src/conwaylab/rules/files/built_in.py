"""The text of the two rule tables that need no file. Their names and state numbers are Golly's."""

from itertools import product

_HEADINGS = "north", "east", "south", "west"


def _wireworld() -> str:
    """Return the `.rule` text of WireWorld.

    An electron's head becomes a tail, and a tail becomes wire. Wire becomes a head if one or two of
    its neighbours are heads.
    """
    lines = [
        "@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:permute",
        *(f"var {name}={{0,1,2,3}}" for name in "abcdefgh"),
        *(f"var {name}={{0,2,3}}" for name in "tuvwxyz"),
        "1,a,b,c,d,e,f,g,h,2\n2,a,b,c,d,e,f,g,h,3",
        "3,1,t,u,v,w,x,y,z,1\n3,1,1,u,v,w,x,y,z,1",
        "@NAMES\n0 empty\n1 electron head\n2 electron tail\n3 wire",
        "@COLORS\n0 32 34 40\n1 60 150 255\n2 255 255 255\n3 240 140 30",
    ]
    return "\n".join(lines)


def _langtons_ant() -> str:
    """Return the `.rule` text of Langton's ant.

    An ant turns right on white and left on black, flips that square and steps forward. Ants that
    step onto the same square vanish.
    """

    def ant(square: int, heading: int) -> int:
        """Return the state of an ant on a white (0) or black (1) square. North is heading 0."""
        return 2 + 4 * square + heading % 4

    def variable(name: str, states: set[int]) -> str:
        return f"var {name}={{{','.join(map(str, sorted(states)))}}}"

    lines = ["@TABLE\nn_states:10\nneighborhood:vonNeumann\nsymmetries:none"]
    for side, name in enumerate(_HEADINGS):
        # These are the ants on this side of a cell that will face it once they have turned.
        arriving = {ant(0, side + 1), ant(1, side + 3)}
        lines.append(variable(f"from_{name}", arriving))
        lines.append(variable(f"not_{name}", set(range(10)) - arriving))
        lines.append(variable(name, set(range(10))))
    for square, colour in enumerate(("white", "black")):
        # A square has this colour next if it has it now, or if an ant is flipping it.
        lines.append(variable(colour, {square, *(ant(1 - square, n) for n in range(4))}))
        # If exactly one ant arrives, it stands here facing away from the side that it came from.
        for side, origin in enumerate(_HEADINGS):
            neighbours = (f"{'from' if name == origin else 'not'}_{name}" for name in _HEADINGS)
            lines.append(f"{colour},{','.join(neighbours)},{ant(square, side + 2)}")
        lines.append(f"{colour},{','.join(_HEADINGS)},{square}")
    names = ["@NAMES\n0 white\n1 black"]
    colours = ["@COLORS\n0 255 255 255\n1 40 44 52"]
    for (square, colour), heading in product(enumerate(("white", "black")), range(4)):
        names.append(f"{ant(square, heading)} ant on {colour}, facing {_HEADINGS[heading]}")
        colours.append(f"{ant(square, heading)} {240 - 70 * square} {30 + 30 * heading} 40")
    return "\n".join([*lines, *names, *colours])


# This maps each rule's name to the function that writes its text.
TEXT_WRITERS = {"WireWorld": _wireworld, "Langtons-Ant": _langtons_ant}
