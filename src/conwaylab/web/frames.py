"""One frame: the visible cells, and everything that the page shows around them."""

from functools import cache

import numpy as np

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import describe_board
from conwaylab.player.player import Player
from conwaylab.player.speeds import SPEEDS
from conwaylab.rules.names import common_name
from conwaylab.web.client import Client
from conwaylab.web.messages import Header
from conwaylab.world.settings import Pair

TIMELINE_STEPS = 10_000


def frame(player: Player, client: Client) -> tuple[Header, bytes]:
    """The payload is the visible part of the board, row by row, then any paste preview, any
    neighbours of the cell that is explained, and any copies that have been found.

    A cell takes a byte if states above 1 can be seen. Otherwise, and in the others, it takes a
    bit, lowest first, with no padding between rows.
    """
    world, view, rule = player.world, player.viewport, player.simulation.rule
    visible = player.visible
    window = visible.coarse(view.zoom) if visible else view.window._replace(width=0, height=0)
    cells = world.raster(window, view.zoom)
    is_packed = rule.states == 2 or view.zoom > 0
    payload = (np.packbits(cells, bitorder="little") if is_packed else cells).tobytes()
    preview = paste_area = None
    if player.floating:
        placed, paste_area = player.paste_preview(*pointed_cell(player, client) or view.middle)
        if preview := _inside(placed.bounds, window, view.zoom):
            ghost = placed.raster(preview.shift(window.x, window.y), view.zoom)
            payload += np.packbits(ghost, bitorder="little").tobytes()
    explained = _explained_cell(player, client)
    if (neighbours := player.neighbours(explained, window) if explained else None) is not None:
        payload += np.packbits(neighbours, bitorder="little").tobytes()
    if found := player.found:
        payload += np.packbits(found.raster(window, view.zoom), bitorder="little").tobytes()
    left, top = view.pixel_of(window.x << view.zoom, window.y << view.zoom)
    cursor = client.cursor.cell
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
        "corner": (str(window.x), str(window.y)),
        "isHex": view.is_sheared,
        "isPacked": is_packed,
        "colours": rule.colours,
        "stateNames": rule.state_names,
        "pen": client.cursor.pen,
        "hasNeighbours": neighbours is not None,
        "hasFound": bool(found),
        "selection": _inside(player.selection, window, view.zoom),
        "preview": preview,
        "pasteArea": _inside(paste_area, window, view.zoom),
        "cursor": _inside(cursor and Rect(*cursor, 1, 1), window, view.zoom),
    }
    return header | _words(player, client) | _status(player) | _timeline(player), payload


def pointed_cell(player: Player, client: Client) -> Pair | None:
    """The cell under the pointer or the cursor, whichever has moved last."""
    return player.viewport.cell_at(*client.pointer) if client.pointer else client.cursor.cell


def _explained_cell(player: Player, client: Client) -> Pair | None:
    is_wanted = client.explains or not client.pointer
    return pointed_cell(player, client) if is_wanted and not player.viewport.zoom else None


def _inside(area: Rect | None, window: Rect, zoom: int) -> Rect | None:
    """The visible part of an area, counted from the window's corner."""
    shared = area and area.coarse(zoom).overlap(window)
    return shared and shared.shift(-window.x, -window.y)


def _words(player: Player, client: Client) -> Header:
    """What is said of the pointed cell, and for a screen reader of the cursor."""
    pointed, cursor = pointed_cell(player, client), client.cursor
    explain = cache(player.explain)  # the two are often one cell
    is_near = not player.viewport.zoom
    explained = _explained_cell(player, client)
    spoken = []
    if cell := cursor.cell:
        area = player.selection
        spoken = [
            f"Column {cell[0]}, row {cell[1]}.",
            cursor.gesture and f"{cursor.gesture.label.capitalize()}.",
            player.floating and "C puts the paste down.",
            area and f"{area.width} by {area.height} selected.",
            is_near and explain(*cell),
        ]
    return {
        "pointed": f"{pointed[0]}, {pointed[1]}" if pointed else "",
        "explanation": explain(*explained) if explained else "",
        "gesture": cursor.gesture.label if cursor.gesture else "",
        "announcement": " ".join(part for part in spoken if isinstance(part, str)),
    }


def _status(player: Player) -> Header:
    world, board = player.world, player.simulation.board
    return {
        "generation": str(world.generation),
        "population": str(world.population),
        "rule": world.rule,
        "ruleName": common_name(world.rule),
        "board": describe_board(board),
        "size": f"{board.width}x{board.height}" if board else "",
        "edges": world.edges,
        "isRunning": player.is_running,
        "isCompiling": player.is_compiling,
        "offersParent": player.parent_search.is_offered,
        "parentSeconds": player.parent_search.seconds,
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
    timeline, generation = player.timeline, player.world.generation
    start, length = timeline.start, max(timeline.end - timeline.start, 1)
    runs = timeline.graph.runs
    peak = max(population for run in runs for _, population in run) or 1
    return {
        "graph": [
            [((at - start) * TIMELINE_STEPS // length, n * 100 // peak) for at, n in run]
            for run in runs
        ],
        "position": (generation - start) * TIMELINE_STEPS // length,
        "world": timeline.id,
        "era": player.era,
        "edit": timeline.latest_edit(generation).id,
    }
