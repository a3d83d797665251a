"""What the tests of analysis share."""

from unittest import mock

import conwaylab as life
from conwaylab.analysis.fate import dispatch


def general_census(source, rule=None):
    """Without the compiled path, or the glance at a tiny pattern."""
    with mock.patch.object(dispatch, "is_seed", return_value=False):
        return life.census(source, rule)


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}
