"""What the tests of file formats share."""

from conwaylab import formats
from conwaylab.core.errors import LifeError

SHIP = {(1, 0), (4, 0), (0, 1), (0, 2), (4, 2), (0, 3), (1, 3), (2, 3), (3, 3)}


def document_in(data):
    """None if it is refused, which must be in one printable line."""
    try:
        return formats.read(data)
    except LifeError as error:
        assert str(error).isprintable(), data
        return None
    except Exception as error:
        error.add_note(repr(data))
        raise


def drawn(dead="0", live="1", gap=" ", row="{}", between="\n", cells=SHIP, size=(5, 4)):
    return between.join(
        row.format(gap.join(live if (x, y) in cells else dead for x in range(size[0])))
        for y in range(size[1])
    )
