"""What the tests of analysis share."""

from unittest import mock

import conwaylab as life
from conwaylab.analysis.fate import dispatch


def general_census(source, rule=None):
    """Take a census by the general method, without the shortcuts for small patterns."""
    with mock.patch.object(dispatch, "fits_soup_runner", return_value=False):
        return life.census(source, rule)


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}
