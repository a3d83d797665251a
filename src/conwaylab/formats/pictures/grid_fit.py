"""Tests whether a grid fits a picture, and takes the colour of each cell if it does.

A grid fits if the middle of nearly every cell is of one plain colour. Only the middle is tested, so
the lines may have any width or colour, and the cells may be round. A pattern drawn at one pixel a
cell does not pass, because its live cells do not fill evenly spaced squares of 3x3 pixels.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conwaylab.formats.pictures.cell_colours import classify
from conwaylab.formats.pictures.margins import Area, area_inside_frame, ruled_area
from conwaylab.formats.pictures.pixels import (
    Mask,
    Pixels,
    contrast,
    difference,
    horizontal_steps,
    median_colour,
    transposed,
)
from conwaylab.formats.pictures.spacing import Spacing

Indices = NDArray[np.intp]

MUCH_INK_OUTSIDE = 0.25  # Axis labels and captions amount to less than this.
_LARGE_PITCH = 8  # A grid of smaller cells must fit more exactly.
_LONG_OUTLINE = 40  # An outline of this many cell sides does not follow a grid by chance.


@dataclass(frozen=True)
class Diagram:
    """A Diagram has one pixel for each cell that was found, and the size of a cell in the picture.

    `line_colour` is that of the grid lines, if there are any. `has_lines` also counts gaps between
    live cells as lines. `is_certain` says that lines or a long outline confirm the size of a cell.
    `mixed_count` is the number of cells that are not of one colour. `ink_outside` is the amount
    drawn outside the grid, as a fraction of the amount inside.
    """

    cells: Pixels
    cell_width: float
    cell_height: float
    line_colour: Pixels | None = None
    has_lines: bool = False
    is_certain: bool = False
    mixed_count: int = 0
    ink_outside: float = 0


@dataclass(frozen=True)
class _Samples:
    """The _Samples are what the pixels show at each cell of a grid.

    `cells` has each cell's average colour, and `spread` says how much its colour varies. The other
    two say whether there is an edge between a cell and the next to its right, or the next below it.
    """

    cells: Pixels
    spread: Pixels
    right_edges: Mask
    lower_edges: Mask

    def crop(self, area: Area) -> "_Samples":
        """Return the samples of the cells in the area."""
        rows, columns = area
        right_edges = self.right_edges[rows, columns.start : columns.stop - 1]
        lower_edges = self.lower_edges[rows.start : rows.stop - 1, columns]
        return _Samples(self.cells[:, *area], self.spread[area], right_edges, lower_edges)

    def edges_between(self, is_chosen: Mask) -> tuple[Mask, Mask]:
        """Return the right edges and the lower edges that have a chosen cell on both sides."""
        right_edges = self.right_edges & is_chosen[:, 1:] & is_chosen[:, :-1]
        return right_edges, self.lower_edges & is_chosen[1:] & is_chosen[:-1]

    def has_lines_between(self, is_chosen: Mask) -> bool:
        """Return whether nearly all neighbouring chosen cells have an edge between them."""
        pair_count = np.count_nonzero(is_chosen[:, 1:] & is_chosen[:, :-1])
        pair_count += np.count_nonzero(is_chosen[1:] & is_chosen[:-1])
        return bool(sum(map(np.count_nonzero, self.edges_between(is_chosen))) > 0.9 * pair_count)


def aspect_ratio(columns: Spacing, rows: Spacing) -> float:
    """Return the longer side of a cell divided by the shorter."""
    return max(columns.pitch, rows.pitch) / min(columns.pitch, rows.pitch)


def fit_grid(
    pixels: Pixels, columns: Spacing, rows: Spacing, middle: float = 1 / 2
) -> Diagram | None:
    """Return the cells of this grid, or None if it does not fit the picture.

    `middle` is the fraction of a cell's width and height that must be plain.
    """
    ys = _sample_points(rows, pixels.shape[1], middle)
    xs = _sample_points(columns, pixels.shape[2], middle)
    if min(ys.shape[1], xs.shape[1]) < 2 or aspect_ratio(columns, rows) > 4:
        return None
    is_small = min(columns.pitch, rows.pitch) < _LARGE_PITCH
    if is_small and not contrast(pixels[:, ys[1]].take(xs[1], axis=2)):
        return None  # This is a quick way out for agars, which repeat at one pixel a cell.
    full_contrast = contrast(pixels)
    samples = _take_samples(pixels, ys, xs, full_contrast)
    samples = samples.crop(area_inside_frame(samples.spread > full_contrast // 4))
    samples, ink_outside = _ruled_part(samples, full_contrast)
    is_live = _live_cells(samples.cells, full_contrast)
    is_ruled = samples.has_lines_between(~is_live)
    uneven_count = np.count_nonzero(samples.spread > full_contrast // 6)
    if is_ruled and middle > 1 / 4 and uneven_count > np.count_nonzero(is_live) / 8:
        return fit_grid(pixels, columns, rows, 1 / 4)  # The live cells may be small dots.
    if min(samples.spread.shape) < 2 or ink_outside > 1:
        return None
    has_lines = is_ruled or samples.has_lines_between(is_live)
    outline = sum(int(np.count_nonzero(np.diff(is_live, axis=axis))) for axis in (0, 1))
    is_certain = has_lines or outline >= _LONG_OUTLINE

    cells = samples.cells
    if outline:
        mixed_count = int(np.count_nonzero(samples.spread > contrast(cells) // 2))
        fits = mixed_count <= outline / (8 if has_lines and not is_small else 100)
    else:  # Only a clean grid of large cells is believed to be empty.
        mixed_count, cells = 0, np.broadcast_to(cells[:, :1, :1], cells.shape)
        is_clean = bool(samples.spread.max() <= full_contrast // 8)
        fits = is_clean and is_ruled and not is_small and min(is_live.shape) >= 3
        fits = fits and _has_unbroken_lines(pixels, columns, cells[:, 0, 0])
    if not fits or (aspect_ratio(columns, rows) > 1.1 and not is_certain):
        return None
    line_colour = median_colour(_boundary_pixels(pixels[:, ys[1]], columns)) if is_ruled else None
    size = columns.pitch, rows.pitch
    return Diagram(cells, *size, line_colour, has_lines, is_certain, mixed_count, ink_outside)


def _sample_points(spacing: Spacing, length: int, middle: float) -> Indices:
    """Return pixel positions that span the middle of each cell, by [point, cell]."""
    reach = max(spacing.pitch * middle / 2 - 0.5, 1)
    offsets = np.linspace(-reach, reach, 3 if spacing.pitch < 2 * _LARGE_PITCH else 5)
    return np.add.outer(offsets, spacing.centres(length)).clip(0, length - 1).astype(np.intp)


def _take_samples(pixels: Pixels, ys: Indices, xs: Indices, full_contrast: int) -> _Samples:
    """Return what the pixels show at the given points of each cell."""

    def edges(lines: Pixels, middles: Indices) -> Mask:
        steps = horizontal_steps(lines[:, :, : middles[-1] + 1])
        return np.maximum.reduceat(steps, middles[:-1], axis=1) > full_contrast // 40

    points = pixels[:, ys].take(xs, axis=3)  # The indices are [channel, y, row, x, column].
    middle_ys, middle_xs = ys[len(ys) // 2], xs[len(xs) // 2]
    return _Samples(
        cells=points.mean(axis=(1, 3), dtype=np.float32).round().astype(np.uint8),
        spread=difference(points.max(axis=(1, 3)), points.min(axis=(1, 3))),
        right_edges=edges(pixels[:, middle_ys], middle_xs),
        lower_edges=edges(transposed(pixels.take(middle_xs, axis=2)), middle_ys).T,
    )


def _ruled_part(samples: _Samples, full_contrast: int) -> tuple[_Samples, float]:
    """Return the part that has grid lines, and the edges outside it as a fraction of its cells.

    All of the samples are returned if no part has lines, or if the pattern goes on outside it.
    """
    is_plain = samples.spread <= full_contrast // 4
    area = ruled_area(*samples.edges_between(is_plain))
    part = samples.crop(area)
    is_outside = np.ones_like(is_plain)
    is_outside[area] = False
    if not is_outside.any():
        return samples, 0
    is_dead = ~_live_cells(part.cells, full_contrast)
    if not part.has_lines_between(is_dead):
        return samples, 0
    distances = difference(samples.cells, median_colour(part.cells[:, None, is_dead]))
    is_live_outside = ((distances > contrast(samples.cells) // 2) & is_plain)[is_outside]
    live_count = np.count_nonzero(is_live_outside)
    # A coloured margin looks like rows of live cells only if those have its colour and hide the
    # lines. It is then known by being on all four sides.
    outside_colour = median_colour(samples.cells[:, None, is_outside])
    is_margin = live_count > is_live_outside.size / 4 and (
        difference(part.cells, outside_colour).min() > full_contrast // 8
        or part.has_lines_between(~is_dead)
        or sum(is_plain.shape) - sum(is_dead.shape) >= 4
    )
    mixed_count = np.count_nonzero(~is_plain[is_outside])  # These are labels and toolbars.
    ink_outside = sum(map(np.count_nonzero, samples.edges_between(is_outside))) / is_dead.size
    has_second_grid = not mixed_count and ink_outside > MUCH_INK_OUTSIDE
    if has_second_grid or (live_count > mixed_count and not is_margin):
        return samples, 0
    return part, ink_outside


def _live_cells(cells: Pixels, full_contrast: int) -> Mask:
    """Return which cells are alive. None are if their colours differ only by noise."""
    if contrast(cells) <= full_contrast // 16:
        return np.zeros(cells.shape[1:], bool)
    return classify(cells).is_live


def _boundary_pixels(pixels: Pixels, columns: Spacing) -> Pixels:
    """Return the columns of pixels that lie on the boundaries between cells."""
    xs = (columns.centres(pixels.shape[2])[1:] - columns.pitch / 2).astype(np.intp)
    return pixels.take(xs, axis=2)


def _has_unbroken_lines(pixels: Pixels, columns: Spacing, dead_colour: Pixels) -> bool:
    """Return whether the boundaries between columns are drawn for nearly all of their length."""
    return bool(np.mean(difference(_boundary_pixels(pixels, columns), dead_colour) > 0) > 0.9)
