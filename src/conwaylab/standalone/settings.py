"""Describes a world to its standalone page: all but the cells, which go as RLE.

`web/static/standalone/settings.js` explains each field.
"""

import base64
from fractions import Fraction
from typing import Any

from conwaylab.core.b0_emulation import emulation_comments, is_outside_alive, is_saved_inverted
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, board_extent, describe_board, golly_corner
from conwaylab.core.document import Document
from conwaylab.formats.output import rule_with_board
from conwaylab.formats.prose.comments import RLE_STYLE, comment_lines
from conwaylab.formats.prose.viewer_script import script_centre, script_for
from conwaylab.formats.writing import gzip_compress
from conwaylab.rules.names import common_name
from conwaylab.standalone.kernel import compile_kernel
from conwaylab.standalone.layout import MAX_MEMORY_BYTES
from conwaylab.standalone.limits import MAX_CELLS, MAX_SIDE
from conwaylab.standalone.rule_trees import tree_of_rule

_OPEN_PLANE = Board("dead", 0, 0)


def pack(data: bytes) -> str:
    """Return data as the text that the page's `unpack` reads."""
    return base64.urlsafe_b64encode(gzip_compress(data)).decode()


def page_settings(document: Document, window: Rect | None) -> dict[str, Any]:
    """Return the settings of a document's page, ready for JSON."""
    board = document.board or _OPEN_PLANE
    x, y = _choose_origin(document, window)
    corner_x, corner_y = golly_corner(board)
    return _rule_settings(document) | {
        "board": {
            "edges": board.edges,
            "width": board.width,
            "height": board.height,
            "twist": board.twist,
            "shiftX": board.shift_x,
            "shiftY": board.shift_y,
        },
        "boardDescription": describe_board(document.board),
        "origin": [str(x), str(y)],
        "fileOrigin": [str(x + corner_x), str(y + corner_y)],
        "window": _opening_window(window, document.board, x, y),
        "script": _script_settings(document, x, y),
        "maxCells": MAX_CELLS,
        "maxMemoryBytes": MAX_MEMORY_BYTES,
    }


def _choose_origin(document: Document, window: Rect | None) -> tuple[int, int]:
    """Return the cell that the page counts from, which is (0, 0) unless the cells are far away."""
    area = document.pattern.bounds or window or Rect(0, 0, 1, 1)
    x, y, _, _ = board_extent(area, document.board)
    return x if abs(x) > MAX_SIDE else 0, y if abs(y) > MAX_SIDE else 0


def _opening_window(
    window: Rect | None, board: Board | None, x: int, y: int
) -> dict[str, int] | None:
    """Return the part of the window that the page can show, counted from the origin (x, y)."""
    reach = board_extent(Rect(x, y, 1, 1).grow(2 * MAX_SIDE), board)
    shown = window.overlap(reach) if window else None
    return shown.shift(-x, -y)._asdict() if shown else None


def _rule_settings(document: Document) -> dict[str, Any]:
    rule, board = document.rule, document.board
    tree = b"" if rule.logic else tree_of_rule(rule).nodes.astype("<u4").tobytes()
    return {
        "kernel": pack(compile_kernel(rule)),
        "tree": pack(tree),
        "rule": rule.name,
        "ruleName": common_name(rule.name),
        "ruleWithBoard": rule_with_board(document.rule, document.board),
        "ruleComments": comment_lines(emulation_comments(document), RLE_STYLE),
        "planes": rule.planes,
        "colours": [(kind, round(age, 3), colour) for kind, age, colour in rule.colours],
        "stateNames": rule.state_names,
        "liveColours": rule.live_colours,
        "hasMarkings": rule.has_markings,
        "isHex": rule.is_hexagonal,
        "fillsSpace": rule.fills_space,
        "isOutsideAlive": [is_outside_alive(rule, board, parity) for parity in (0, 1)],
        "isSavedInverted": [is_saved_inverted(rule, parity) for parity in (0, 1)],
    }


def _script_settings(document: Document, x: int, y: int) -> dict[str, Any]:
    """Return the script's commands in plain numbers, with positions from the origin (x, y)."""
    script = script_for(document)
    centre = script_centre(script, document)
    bounds = document.pattern.bounds
    limit = Fraction(4 * MAX_SIDE)  # A point much further away might be too large for a float.

    def as_floats(*numbers: Fraction) -> list[float]:
        return [float(min(max(number, -limit), limit)) for number in numbers]

    return {
        "autostart": script.autostart,
        "autofit": script.autofit,
        "centre": as_floats(centre[0] - x, centre[1] - y) if centre else None,
        "isPlaced": bool(bounds and (bounds.x or bounds.y)),
        "zoom": float(script.zoom) if script.zoom else None,
        "gps": script.gps,
        "step": script.step,
        "stop": script.stop,
        "loop": script.loop,
        "track": as_floats(*script.track) if script.track else None,
    }
