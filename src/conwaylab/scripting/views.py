"""Making Viewports at Golly's scales, which are powers of two. No function changes its argument.

A *magnification* is the base-2 logarithm of a cell's width in pixels.
"""

from dataclasses import replace
from fractions import Fraction

from conwaylab.core.bitmap import Rect
from conwaylab.player.viewport import Viewport

MAX_MAGNIFICATION = 5
_CELL_SIZES = tuple(1 << n for n in range(MAX_MAGNIFICATION + 1))


def magnification_of(view: Viewport) -> int:
    """Return a view's magnification, which is rounded down for one of the editor's own scales."""
    return min(view.cell_size.bit_length() - 1 - view.zoom, MAX_MAGNIFICATION)


def centred_on(view: Viewport, x: int, y: int) -> Viewport:
    return replace(view, x=Fraction(x), y=Fraction(y))


def shifted_view(view: Viewport, right: int, down: int) -> Viewport:
    return replace(view, x=view.x + right, y=view.y + down, fitted_board=None)


def fitted_view(view: Viewport, area: Rect | None) -> Viewport:
    """Return a view of the whole area, or the closest view of (0, 0) if there is no area."""
    fitted = replace(view, cell_sizes=_CELL_SIZES)
    fitted.fit(area or Rect(0, 0, 1, 1))
    fitted.cell_size = 1 << (fitted.cell_size.bit_length() - 1)
    return fitted


def zoomed_view(view: Viewport, steps: int, around: tuple[int, int] | None = None) -> Viewport:
    """Return the view zoomed in by some magnifications, about a pixel or else the middle."""
    zoomed = replace(view, cell_sizes=_CELL_SIZES)
    zoomed.zoom_by(steps, around)
    return zoomed


def panned_view(view: Viewport, right: int, down: int) -> Viewport:
    """Return the view moved by some pixels."""
    panned = replace(view)
    panned.pan(right, down)
    return panned
