"""Finds the part of a picture that holds the grid, without its margin, axis labels or toolbars."""

import numpy as np

from conwaylab.formats.pictures.pixels import Mask, Pixels, difference

Area = tuple[slice, slice]  # These select rows and then columns.

_JPEG_BLOCK_SIDE = 16  # Noise from compression spreads this many pixels from an edge.


def find_panel(pixels: Pixels, full_contrast: int) -> tuple[Area, float] | None:
    """Return the framed, ruled or filled rectangle that stands in a plain margin, if there is one.

    The second result is the amount of ink outside the rectangle, as a fraction of that inside.
    """
    margin_colour = pixels[:, 0, 0]
    border = np.concatenate([pixels[:, 0], pixels[:, -1], pixels[:, :, 0], pixels[:, :, -1]], 1)
    noise = int(difference(border, margin_colour).max())
    if noise > full_contrast // 5:
        return None
    is_ink = difference(pixels, margin_colour) > max(noise, full_contrast // 10)
    # Cut along blank rows and columns, and keep the largest piece (the XY-cut algorithm).
    rows, columns = slice(None), slice(None)
    for _ in range(2):
        rows = _longest_run(np.asarray(is_ink[:, columns].any(axis=1)))
        columns = _longest_run(np.asarray(is_ink[rows].any(axis=0)))
    piece = is_ink[rows, columns]
    if not piece.size:
        return None
    inside = np.count_nonzero(piece)
    outside = (np.count_nonzero(is_ink) - inside) / inside

    # What juts a little way out of the frame of a labelled plot is its tick marks. What juts out
    # of a filled rectangle is noise.
    tick_length = max(is_ink.shape) // 40 if outside else 0
    if inside > 0.8 * piece.size:
        tick_length = max(tick_length, _JPEG_BLOCK_SIDE)
    area = []
    for span, axis in (rows, 1), (columns, 0):
        coverage = piece.mean(axis=axis)
        lines = np.flatnonzero(coverage > 0.85)
        if len(lines) < 2 or lines[-1] - lines[0] < len(coverage) / 2:
            return None
        first, last = span.start + np.flatnonzero(coverage > 0.35)[[0, -1]]
        start = first if first - span.start <= tick_length else span.start
        stop = last + 1 if span.stop - last - 1 <= tick_length else span.stop
        area.append(slice(start, stop))
    return (area[0], area[1]), outside


def ruled_area(has_right_edge: Mask, has_lower_edge: Mask) -> Area:
    """Return the rows and columns of cells that the grid lines cross.

    Each argument says, for each pair of neighbouring cells, whether an edge lies between them.
    """
    spans = []
    for counts in has_right_edge.sum(axis=1), has_lower_edge.sum(axis=0):
        is_crossed = counts >= counts.max(initial=0) / 4
        is_crossed[1:-1] |= is_crossed[:-2] & is_crossed[2:]  # Live cells may hide the lines.
        spans.append(_longest_run(is_crossed))
    return spans[0], spans[1]


def area_inside_frame(is_mixed: Mask) -> Area:
    """Return all the cells, less any long outer row or column that a frame runs through."""
    spans = []
    for lines in is_mixed, is_mixed.T:
        is_framed = (lines[[0, -1]].mean(axis=1) > 0.9) & (min(lines.shape) >= 16)
        spans.append(slice(int(is_framed[0]), len(lines) - int(is_framed[1])))
    return spans[0], spans[1]


def _longest_run(flags: Mask) -> slice:
    """Return the longest run of true values, or an empty slice if there are none."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    starts, stops = changes[::2], changes[1::2]
    if not starts.size:
        return slice(0, 0)
    longest = (stops - starts).argmax()
    return slice(starts[longest], stops[longest])
