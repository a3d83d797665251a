"""Draws still pictures as SVG files, which stay sharp at any size."""

import numpy as np

from conwaylab.core.bitmap import States
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import state_raster
from conwaylab.core.rule import Colour
from conwaylab.formats.pictures import metadata
from conwaylab.render import colours
from conwaylab.render.image import PNG_SIZES
from conwaylab.render.painter import Crop, choose_painter

MAX_SHAPES = 2_000_000
# This path outlines a hexagon from its top corner. It is 12 wide and 14 high, in rows 11 apart.
_HEXAGON = "l6 3v8l-6 3l-6 -3v-8z"


def svg_bytes(document: Document, cell_size: int | None = None, crop: Crop | None = None) -> bytes:
    """Return an SVG of the picture that `png_bytes` would draw, with one path for each state."""
    pattern, rule = document.pattern, document.rule
    painter = choose_painter(pattern.bounds, rule, document.board, cell_size, PNG_SIZES, crop)
    states = state_raster(pattern, painter.view, painter.zoom, rule)
    pixel_width, pixel_height = painter.size
    height, width = states.shape
    if painter.is_hexagonal:
        width, height = 12 * width + 6 * (height - 1), 11 * height + 3
    paths = _hexagon_paths(states) if painter.is_hexagonal else _rectangle_paths(states)
    fills = [_css_colour(colours.LIGHT_THEME.colour(style)) for style in rule.colours]
    grid = _css_colour(colours.grid_colour(rule))
    world = metadata.svg_attribute(painter.embedded_world(document, crop))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{pixel_width}" height="{pixel_height}" '
        f'viewBox="0 0 {width} {height}" preserveAspectRatio="none" {world}>',
        f'<rect width="{width}" height="{height}" fill="{fills[0]}"/>',
    ]
    outline = f'stroke="{grid}"' if painter.is_hexagonal else 'shape-rendering="crispEdges"'
    for state, parts in sorted(paths.items()):
        lines.append(f'<path fill="{fills[state]}" {outline} d="{"".join(parts)}"/>')
    if painter.has_grid_lines and not painter.is_hexagonal:
        grid_lines = [f"M{x} 0v{height}" for x in range(width + 1)]
        grid_lines += [f"M0 {y}h{width}" for y in range(height + 1)]
        stroke = f'stroke="{grid}" stroke-width="{1 / painter.cell_size:.3g}"'
        lines.append(f'<path fill="none" {stroke} d="{"".join(grid_lines)}"/>')
    return "\n".join([*lines, "</svg>\n"]).encode()


def _rectangle_paths(states: States) -> dict[int, list[str]]:
    """Return path commands for each state but 0: a rectangle for each run of it along a row."""
    # A dead cell after each row stops a run from continuing into the next row.
    cells = np.pad(states, ((0, 0), (0, 1))).ravel()
    changes = np.flatnonzero(np.diff(cells, prepend=np.uint8(0)))
    is_live = cells[changes[:-1]] != 0
    starts = changes[:-1][is_live]
    lengths = np.diff(changes)[is_live]
    _require_shape_count(len(starts))
    paths: dict[int, list[str]] = {}
    runs = zip(starts.tolist(), cells[starts].tolist(), lengths.tolist(), strict=True)
    for start, state, length in runs:
        y, x = divmod(start, states.shape[1] + 1)
        paths.setdefault(state, []).append(f"M{x} {y}h{length}v1h-{length}z")
    return paths


def _hexagon_paths(states: States) -> dict[int, list[str]]:
    """Return path commands for each state: a hexagon for each cell.

    Each row is shifted half a cell to the left of the row above.
    """
    _require_shape_count(states.size)
    paths: dict[int, list[str]] = {}
    for y, row in enumerate(states.tolist()):
        for x, state in enumerate(row):
            left = 12 * x + 6 * (len(states) - y)
            paths.setdefault(state, []).append(f"M{left} {11 * y}{_HEXAGON}")
    return paths


def _require_shape_count(shapes: int) -> None:
    """Raise LifeError if an SVG with this many shapes would be too large."""
    if shapes > MAX_SHAPES:
        raise LifeError(
            f"the SVG would have {shapes:,} shapes, and the limit is {MAX_SHAPES:,}: save a .png"
        )


def _css_colour(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
