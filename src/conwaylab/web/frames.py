"""One frame: the visible cells, and everything that the page shows around them."""

import numpy as np

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import clipped
from conwaylab.player.player import Player
from conwaylab.player.speeds import SPEEDS
from conwaylab.web.client import Client
from conwaylab.web.messages import Header

TIMELINE_STEPS = 10_000
_GRAPH_POINTS = 160


def frame(player: Player, client: Client) -> tuple[Header, bytes]:
    """The payload is the visible part of the board, row by row, and then any paste preview.

    A cell takes a byte if states above 1 can be seen. Otherwise, and in the preview, it takes a
    bit, lowest first, with no padding between rows.
    """
    world, view, rule = player.world, player.viewport, player.simulation.rule
    visible = clipped(view.window.fine(view.zoom), player.simulation.board)
    window = visible.coarse(view.zoom) if visible else view.window._replace(width=0, height=0)
    cells = world.raster(window, view.zoom)
    is_packed = rule.states == 2 or view.zoom > 0
    payload = (np.packbits(cells, bitorder="little") if is_packed else cells).tobytes()
    pointed = client.pointer and view.cell_at(*client.pointer)
    preview = None
    if player.floating:
        placed = player.floating_at(*pointed or view.cell_at(view.width // 2, view.height // 2))
        if preview := _inside(placed.bounds, window, view.zoom):
            ghost = placed.raster(preview.shift(window.x, window.y), view.zoom)
            payload += np.packbits(ghost, bitorder="little").tobytes()
    left, top = view.pixel_of(window.x << view.zoom, window.y << view.zoom)
    is_explained = client.explains and not view.zoom
    header = {
        "type": "frame",
        "handled": client.handled,
        "columns": window.width,
        "rows": window.height,
        "left": left,
        "top": top,
        "cellSize": view.cell_size,
        "zoom": view.zoom,
        "place": f"{window.x:x},{window.y:x},{window.width},{window.height},{view.zoom}",
        "isHex": view.is_sheared,
        "isPacked": is_packed,
        "states": rule.states,
        "colours": rule.colours,
        "selection": _inside(player.selection, window, view.zoom),
        "preview": preview,
        "pointed": f"{pointed[0]}, {pointed[1]}" if pointed else "",
        "explanation": player.explain(*pointed) if pointed and is_explained else "",
    }
    return header | _status(player) | _timeline(player), payload


def _inside(area: Rect | None, window: Rect, zoom: int) -> Rect | None:
    """The visible part of an area, counted from the window's corner."""
    shared = area and area.coarse(zoom).overlap(window)
    return shared and shared.shift(-window.x, -window.y)


def _status(player: Player) -> Header:
    world, board = player.world, player.simulation.board
    return {
        "generation": str(world.generation),
        "population": str(world.population),
        "rule": world.rule,
        "board": board.describe() if board else "open plane",
        "size": f"{board.width}x{board.height}" if board else "",
        "edges": world.edges,
        "isRunning": player.is_running,
        "isCompiling": player.is_compiling,
        "isFollowing": player.is_following,
        "isPasting": player.floating is not None,
        "hasSelection": player.selection is not None,
        "canUndo": bool(player.history.past),
        "canRedo": bool(player.history.future),
        "speed": player.speed,
        "topSpeed": len(SPEEDS) - 1,
        "speedLabel": player.speed_label,
    }


def _timeline(player: Player) -> Header:
    timeline = player.timeline
    start, length = timeline.start, max(timeline.end - timeline.start, 1)
    samples = timeline.samples[:-1][:: len(timeline.samples) // _GRAPH_POINTS + 1]
    samples.append(timeline.samples[-1])
    peak = max(population for _, population in samples) or 1
    return {
        "graph": [((at - start) * TIMELINE_STEPS // length, n * 100 // peak) for at, n in samples],
        "position": min(
            (player.world.generation - start) * TIMELINE_STEPS // length, TIMELINE_STEPS
        ),
    }
