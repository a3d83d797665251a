"""Turning a page's keys and clicks into the words that `golly.getevent` returns."""

from conwaylab.core.board import golly_corner
from conwaylab.player.player import Player
from conwaylab.web.messages import Message
from conwaylab.world.settings import Pair

_KEYS = (
    *map(chr, range(ord("!"), ord("~") + 1)), *(f"f{number}" for number in range(1, 25)),
    "space", "home", "end", "pageup", "pagedown", "help", "insert", "delete", "tab", "return",
    "left", "right", "up", "down",
)  # fmt: skip
_BUTTONS = "left", "middle", "right"
_MODIFIERS = "alt", "cmd", "ctrl", "meta", "shift"


def event_text(player: Player, message: Message) -> str:
    """Return the event that a message describes, or "" for a click that is off the board."""
    kind = message.choice("kind", ("key", "kup", "click", "mup"))
    modifiers = "".join(filter(message.flag, _MODIFIERS)) or "none"
    if kind == "key":
        return f"key {message.choice('key', _KEYS)} {modifiers}"
    if kind == "kup":
        return f"kup {message.choice('key', _KEYS)}"
    button = message.choice("button", _BUTTONS)
    if kind == "mup":
        return f"mup {button}"
    cell = cell_text(player, message.pixel())
    return cell and f"click {cell} {button} {modifiers}"


def cell_text(player: Player, pixel: Pair | None) -> str:
    """Return "x y" in Golly's coordinates for the cell under a pixel, or "" if there is none."""
    if not pixel or not player.is_on_board(cell := player.viewport.cell_at(*pixel)):
        return ""
    left, top = golly_corner(player.simulation.board)
    return f"{cell[0] + left} {cell[1] + top}"
