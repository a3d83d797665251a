"""Still pictures that stay sharp at any size, as SVG."""

import numpy as np

from conwaylab.core.bitmap import States
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Colour
from conwaylab.formats import embedded
from conwaylab.render import colours
from conwaylab.render.image import PNG_SIZES
from conwaylab.render.painter import checked_cell_size, choose_painter, embedded_world

MOST_SHAPES = 2_000_000
_HEXAGON = "l6 3v8l-6 3l-6 -3v-8z"  # from its top, with 12 across and 11 from row to row


def svg_bytes(document: Document, cell_size: int | None = None) -> bytes:
    """What `png_bytes` would show, with a path for each state."""
    pattern, rule, size = document.pattern, document.rule, checked_cell_size(cell_size)
    painter = choose_painter(pattern.bounds, rule, document.board, size, PNG_SIZES)
    states, (pixels_across, pixels_down) = pattern.raster(painter.view, painter.zoom), painter.size
    height, width = states.shape
    if painter.is_hexagonal:
        width, height = 12 * width + 6 * (height - 1), 11 * height + 3
    outlines = _hexagons(states) if painter.is_hexagonal else _runs(states)
    fills = [_hex(colours.PAPER.colour(shade)) for shade in rule.colours]
    grid = _hex(colours.grid_colour(rule))
    world = embedded.svg_attribute(embedded_world(document, painter))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{pixels_across}" height="{pixels_down}" '
        f'viewBox="0 0 {width} {height}" preserveAspectRatio="none" {world}>',
        f'<rect width="{width}" height="{height}" fill="{fills[0]}"/>',
    ]
    style = f'stroke="{grid}"' if painter.is_hexagonal else 'shape-rendering="crispEdges"'
    for state, parts in sorted(outlines.items()):
        lines.append(f'<path fill="{fills[state]}" {style} d="{"".join(parts)}"/>')
    if painter.is_ruled and not painter.is_hexagonal:
        rules = [f"M{x} 0v{height}" for x in range(width + 1)]
        rules += [f"M0 {y}h{width}" for y in range(height + 1)]
        pen = f'stroke="{grid}" stroke-width="{1 / painter.cell_size:.3g}"'
        lines.append(f'<path fill="none" {pen} d="{"".join(rules)}"/>')
    return "\n".join([*lines, "</svg>\n"]).encode()


def _runs(states: States) -> dict[int, list[str]]:
    """A rectangle for each run of one state along a row."""
    cells = np.pad(states, ((0, 0), (0, 1))).ravel()
    changes = np.flatnonzero(np.diff(cells, prepend=np.uint8(0)))
    is_live = cells[changes[:-1]] != 0
    starts, lengths = changes[:-1][is_live], np.diff(changes)[is_live]
    _require_few(len(starts))
    outlines: dict[int, list[str]] = {}
    for start, state, length in zip(
        starts.tolist(), cells[starts].tolist(), lengths.tolist(), strict=True
    ):
        y, x = divmod(start, states.shape[1] + 1)
        outlines.setdefault(state, []).append(f"M{x} {y}h{length}v1h-{length}z")
    return outlines


def _hexagons(states: States) -> dict[int, list[str]]:
    """Each row lies half a cell left of the one above."""
    _require_few(states.size)
    outlines: dict[int, list[str]] = {}
    for y, row in enumerate(states.tolist()):
        for x, state in enumerate(row):
            outlines.setdefault(state, []).append(
                f"M{12 * x + 6 * (len(states) - y)} {11 * y}{_HEXAGON}"
            )
    return outlines


def _require_few(shapes: int) -> None:
    if shapes > MOST_SHAPES:
        raise LifeError(
            f"the SVG would have {shapes:,} shapes, and the limit is {MOST_SHAPES:,}: save a .png"
        )


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
