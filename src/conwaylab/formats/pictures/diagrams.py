"""Finds the cells of a diagram, which is a picture that has many pixels to each cell.

`spacing.py` suggests grids, `margins.py` suggests where in the picture they lie, and `grid_fit.py`
tests each against the pixels. This file chooses among the results.
"""

import itertools
import math
from dataclasses import replace

import numpy as np

from conwaylab.formats.pictures.cell_colours import classify
from conwaylab.formats.pictures.grid_fit import Diagram, aspect_ratio, fit_grid
from conwaylab.formats.pictures.margins import find_panel
from conwaylab.formats.pictures.pixels import (
    Pixels,
    contrast,
    difference,
    median_colour,
    transposed,
)
from conwaylab.formats.pictures.spacing import (
    Profile,
    Spacing,
    edge_profile,
    enlargement,
    likely_spacings,
)

_MIN_SIDE, _MAX_SIDE = 8, 1 << 16  # These bound the pictures that are searched, in pixels.
_MAX_GRIDS_TESTED = 6


def find_diagram(pixels: Pixels) -> Diagram | None:
    """Return the cells of the picture, or None if it does not seem to be a diagram."""
    full_contrast = contrast(pixels)
    if not full_contrast or min(pixels.shape[1:]) < _MIN_SIDE or max(pixels.shape) > _MAX_SIDE:
        return None
    profiles = _edge_profiles(pixels, full_contrast)
    diagram = _grid_in_panel(pixels, full_contrast)
    if diagram is None or diagram.ink_outside:
        whole = _best_grid(pixels, *profiles)
        if diagram is None or (whole and _continues(diagram, whole, pixels[:, 0, 0])):
            diagram = whole
    factor = enlargement(*profiles)
    if factor > 2 and not (diagram and diagram.is_certain):  # Many patterns are all 2x2 blocks.
        return Diagram(pixels[:, ::factor, ::factor], factor, factor)
    return diagram


def _grid_in_panel(pixels: Pixels, full_contrast: int) -> Diagram | None:
    """Return the cells of a grid that stands in a plain margin, if there is one."""
    if (panel := find_panel(pixels, full_contrast)) is None:
        return None
    area, ink_outside = panel
    inside = pixels[:, *area]
    if min(inside.shape[1:]) < _MIN_SIDE:
        return None
    diagram = _best_grid(inside, *_edge_profiles(inside, full_contrast))
    return diagram and replace(diagram, ink_outside=max(ink_outside, diagram.ink_outside))


def _continues(panel: Diagram, whole: Diagram, margin_colour: Pixels) -> bool:
    """Return whether what lies outside a panel is just more cells of the same grid."""
    if whole.mixed_count:
        return False
    in_panel, in_whole = classify(panel.cells).is_live, classify(whole.cells).is_live
    colour_gap = difference(median_colour(panel.cells), margin_colour)[0]
    is_margin_dead = colour_gap <= contrast(whole.cells) // 4
    if whole.line_colour is not None and (not is_margin_dead or panel.ink_outside > 1):
        # What seemed to be the margin may be the grid's own lines.
        return bool(np.count_nonzero(~in_whole) > np.count_nonzero(~in_panel))
    if not math.isclose(panel.cell_width, whole.cell_width, rel_tol=0.05):
        return not panel.is_certain
    return bool(is_margin_dead and np.count_nonzero(in_whole) > np.count_nonzero(in_panel))


def _edge_profiles(pixels: Pixels, full_contrast: int) -> tuple[Profile, Profile]:
    """Return the edge profiles across the picture and down it."""
    return edge_profile(pixels, full_contrast), edge_profile(transposed(pixels), full_contrast)


def _best_grid(pixels: Pixels, across: Profile, down: Profile) -> Diagram | None:
    """Return the cells of the likeliest grid that fits, with some preference for square cells."""

    def score(pair: tuple[Spacing, Spacing]) -> float:
        return pair[0].score * pair[1].score * (1.5 if aspect_ratio(*pair) < 1.1 else 1)

    pairs = itertools.product(likely_spacings(across), likely_spacings(down))
    edge_count = int(np.count_nonzero(across) + np.count_nonzero(down))
    for columns, rows in sorted(pairs, key=score, reverse=True)[:_MAX_GRIDS_TESTED]:
        # Some grid fits any three edges, so only the others are evidence.
        may_be_chance = min(columns.pitch, rows.pitch) ** min(edge_count - 3, 10) < 10_000
        if not may_be_chance and (diagram := fit_grid(pixels, columns, rows)):
            return diagram
    return None
