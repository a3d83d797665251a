"""What each of the page's messages does. None of them names a file."""

from collections.abc import Callable
from functools import partial

from conwaylab import formats
from conwaylab.catalog.sources import resolve
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import join_messages
from conwaylab.core.validation.numbers import parse_count, parse_pair
from conwaylab.player.input.gestures import Gesture, Stroke, move_or_select
from conwaylab.player.player import Player
from conwaylab.player.settings import reason_to_confirm, suggested_size
from conwaylab.render.painter import Crop
from conwaylab.web import reports
from conwaylab.web.client import Client
from conwaylab.web.frames import TIMELINE_STEPS, pointed_cell
from conwaylab.web.messages import Message
from conwaylab.world.settings import Pair

_LARGEST_CANVAS = 8192
_PAN_PIXELS = 64
# These messages have no fields, and are the player's methods of the same name.
_PLAIN = (
    *("play", "pause", "toggle", "step", "step_back", "reset", "faster", "slower", "fit"),
    *("clear", "undo", "redo", "select_all", "delete"),
)
_CURSOR_ACTIONS = "tap", "toggle_pen", "toggle_selecting", "toggle_moving"
# Any other message ends the cursor's stroke, or the selection that it is making or moving.
_CURSOR_GOES_ON = "nudge", "cursor", "point", "resize", "zoom", "transform"

Handler = Callable[[Player, Client, Message], None]
_HANDLERS: dict[str, Handler] = {}


def perform(player: Player, client: Client, message: Message) -> None:
    kind = message.choice("type", names())
    if kind not in _CURSOR_GOES_ON:
        client.cursor.end_gesture()
    if kind in _PLAIN:
        getattr(player, kind)()
    else:
        _HANDLERS[kind](player, client, message)


def names() -> tuple[str, ...]:
    return *_PLAIN, *_HANDLERS


def _command(handler: Handler) -> Handler:
    _HANDLERS[handler.__name__] = handler
    return handler


# The view and time


@_command
def resize(player: Player, client: Client, message: Message) -> None:
    width, height = (min(message.integer(side, 1), _LARGEST_CANVAS) for side in ("width", "height"))
    client.size = width, height
    player.resize(width, height)


@_command
def point(player: Player, client: Client, message: Message) -> None:
    client.pointer = message.pixel() if message.has("x") else None
    client.explains = message.flag("explains")


@_command
def pan(player: Player, client: Client, message: Message) -> None:
    player.pan(*message.pixel())


@_command
def zoom(player: Player, client: Client, message: Message) -> None:
    player.zoom(message.integer("steps", -64, 64), message.pixel() if message.has("x") else None)


@_command
def follow(player: Player, client: Client, message: Message) -> None:
    player.toggle_following()


@_command
def speed(player: Player, client: Client, message: Message) -> None:
    player.set_speed(message.integer("level"))


@_command
def go_to(player: Player, client: Client, message: Message) -> None:
    player.go_to(parse_count(message.text("text"), "the generation"))


@_command
def scrub(player: Player, client: Client, message: Message) -> None:
    start, end = player.timeline.start, player.timeline.end
    share = (end - start) * message.integer("position", 0, TIMELINE_STEPS)
    player.go_to(start + (share + TIMELINE_STEPS // 2) // TIMELINE_STEPS)


@_command
def cancel_parent(player: Player, client: Client, message: Message) -> None:
    player.parent_search.cancel()


@_command
def find_parent(player: Player, client: Client, message: Message) -> None:
    player.parent_search.accept()


# Editing


def _drag(
    player: Player, client: Client, message: Message, begin: Callable[[Player, Pair], Gesture]
) -> None:
    client.pointer = message.pixel()
    cell = player.viewport.cell_at(*client.pointer)
    if message.flag("continues") and client.gesture:
        client.gesture.extend_to(cell)
        return
    client.cursor.hide()
    client.gesture = None
    if not player.floating:  # or else the page had not yet heard of the paste
        client.gesture = begin(player, cell)


@_command
def draw(player: Player, client: Client, message: Message) -> None:
    _drag(player, client, message, partial(Stroke, pen=client.cursor.pen))


@_command
def choose_pen(player: Player, client: Client, message: Message) -> None:
    client.cursor.choose_pen(message.integer("state", 0, 255))


@_command
def select(player: Player, client: Client, message: Message) -> None:
    _drag(player, client, message, move_or_select)


@_command
def retract(player: Player, client: Client, message: Message) -> None:
    gesture, client.gesture = client.gesture, None
    if gesture:
        gesture.cancel()


@_command
def nudge(player: Player, client: Client, message: Message) -> None:
    """An arrow key, which with `pans` moves the view unless the cursor is showing."""
    right, down = message.integer("right", -1, 1), message.integer("down", -1, 1)
    if message.flag("pans") and not client.cursor.cell:
        player.pan(right * _PAN_PIXELS, down * _PAN_PIXELS)
    else:
        _take_over_from_pointer(player, client)
        client.cursor.nudge(right, down)


@_command
def cursor(player: Player, client: Client, message: Message) -> None:
    action = message.choice("action", _CURSOR_ACTIONS)
    _take_over_from_pointer(player, client)
    getattr(client.cursor, action)()


def _take_over_from_pointer(player: Player, client: Client) -> None:
    """A paste stays where its preview is."""
    if player.floating:
        client.cursor.cell = pointed_cell(player, client)
    client.pointer = None


@_command
def cancel(player: Player, client: Client, message: Message) -> None:
    if player.floating:
        player.cancel_paste()
    elif player.selection:
        player.select(None)
    else:
        client.cursor.hide()


@_command
def copy(player: Player, client: Client, message: Message) -> None:
    client.reply("clipboard", player.cut() if message.flag("cuts") else player.copy())


@_command
def start_paste(player: Player, client: Client, message: Message) -> None:
    client.notify(player.start_paste(message.text("text") if message.has("text") else None))


@_command
def paste(player: Player, client: Client, message: Message) -> None:
    mode = message.text("mode") if message.has("mode") else "or"
    player.paste(*player.viewport.cell_at(*message.pixel()), mode)


@_command
def transform(player: Player, client: Client, message: Message) -> None:
    player.transform(message.text("name"))


@_command
def find(player: Player, client: Client, message: Message) -> None:
    player.pause()
    client.notify(player.find())


@_command
def replace(player: Player, client: Client, message: Message) -> None:
    client.notify(player.replace_copies(message.text("text").strip() or None))


@_command
def random_fill(player: Player, client: Client, message: Message) -> None:
    player.random_fill(message.text("density"))


# Whole worlds


@_command
def load(player: Player, client: Client, message: Message) -> None:
    """Where the reader has a doubt, the world is replaced only by a later `load_anyway`."""
    client.doubted = None
    if message.has("data"):
        document = formats.read(message.data("data"), hints=player.hints)
    else:
        document = resolve(message.text("text"), hints=player.hints)
    if doubt := reason_to_confirm(document):
        client.doubted = document
        client.reply("question", doubt)
    else:
        _open(player, client, document)


@_command
def load_anyway(player: Player, client: Client, message: Message) -> None:
    if document := client.doubted:
        client.doubted = None
        _open(player, client, document)


def _open(player: Player, client: Client, document: Document) -> None:
    player.load(document)
    # The user has already been asked about the doubts.
    notices = [notice for notice in document.notices if notice not in document.doubts]
    client.notify(join_messages("; ", notices))


@_command
def settings(player: Player, client: Client, message: Message) -> None:
    """A board after the rule's colon holds unless the message has edges too."""
    edges = message.text("edges") if message.has("edges") else None
    size = None
    if edges not in (None, "open") and message.text("size").strip():
        size = parse_pair(message.text("size"), "the board's size", "40x30", 1)
    client.notify(player.change_settings(message.text("rule"), size, edges))


@_command
def suggest_size(player: Player, client: Client, message: Message) -> None:
    width, height = suggested_size(player.simulation.document(), message.text("edges"))
    client.reply("size", f"{width}x{height}")


# Replies that take time


@_command
def library(player: Player, client: Client, message: Message) -> None:
    client.reply_later(partial(reports.library, message.text("words")[:200]))


@_command
def download(player: Player, client: Client, message: Message) -> None:
    format = message.choice("format", reports.DOWNLOADS)
    generations = message.integer("generations", 1, 1000) if format == "gif" else 0
    crop = _crop(player, message) if format in ("png", "gif") else None
    document = player.simulation.document()
    client.reply_later(partial(reports.download, document, format, generations, crop))


def _crop(player: Player, message: Message) -> Crop | None:
    area = message.choice("area", ("view", "selection", "all")) if message.has("area") else "all"
    if area == "selection":
        if not player.selection:
            raise LifeError("nothing is selected")
        return Crop(player.selection)
    if area == "view":
        if not player.visible:
            raise LifeError("the board is out of view")
        return Crop(player.visible, player.viewport.zoom)
    return None


@_command
def identify(player: Player, client: Client, message: Message) -> None:
    at = player.viewport.cell_at(*message.pixel()) if message.has("x") else None
    found, rule = player.identify(at), player.simulation.rule
    client.reply_later(lambda: reports.identity(found.result(), rule))


@_command
def census(player: Player, client: Client, message: Message) -> None:
    found, rule = player.census(), player.simulation.rule
    client.reply_later(lambda: reports.census(found.result(), rule))
