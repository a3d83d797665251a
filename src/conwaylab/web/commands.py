"""What each of the page's messages does. None of them names a file."""

from collections.abc import Callable

from conwaylab import formats
from conwaylab.catalog.sources import resolve
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.numbers import parse_count, parse_pair
from conwaylab.player.gestures import Selecting, Stroke
from conwaylab.player.player import Player
from conwaylab.system.workers import in_background
from conwaylab.web import reports
from conwaylab.web.client import Client
from conwaylab.web.frames import TIMELINE_STEPS
from conwaylab.web.messages import Message

_LARGEST_CANVAS = 8192
_MOST_JOBS = 4
# These messages have no fields, and are the player's methods of the same name.
_PLAIN = (
    *("play", "pause", "toggle", "step", "step_back", "reset", "faster", "slower", "fit"),
    *("clear", "undo", "redo", "select_all", "delete"),
)

Handler = Callable[[Player, Client, Message], None]
_HANDLERS: dict[str, Handler] = {}


def perform(player: Player, client: Client, message: Message) -> None:
    kind = message.choice("type", names())
    if kind in _PLAIN:
        getattr(player, kind)()
    else:
        _HANDLERS[kind](player, client, message)


def names() -> tuple[str, ...]:
    return *_PLAIN, *_HANDLERS


def complain(client: Client, error: BaseException) -> None:
    """Show an error in the page. One that is not the user's doing is named as ours."""
    text = str(error) if isinstance(error, LifeError) else f"internal error: {error!r}"
    client.send({"type": "error", "text": text}, b"")


def _command(handler: Handler) -> Handler:
    _HANDLERS[handler.__name__] = handler
    return handler


@_command
def resize(player: Player, client: Client, message: Message) -> None:
    width, height = (min(message.integer(side, 1), _LARGEST_CANVAS) for side in ("width", "height"))
    view, board = player.viewport, player.simulation.board
    # A board that filled the window goes on filling it.
    was_whole = board and board.is_finite and _shows_all(player, board.width, board.height)
    client.size = width, height
    view.resize(width, height)
    if was_whole:
        player.fit()


def _shows_all(player: Player, width: int, height: int) -> bool:
    view = player.viewport
    is_centred = 2 * view.x == width and 2 * view.y == height
    return is_centred and width * view.scale <= view.width and height * view.scale <= view.height


@_command
def point(player: Player, client: Client, message: Message) -> None:
    client.pointer = message.pixel() if message.has("x") else None
    client.explains = message.flag("explains")


@_command
def pan(player: Player, client: Client, message: Message) -> None:
    player.viewport.pan(*message.pixel())
    player.is_following = False


@_command
def zoom(player: Player, client: Client, message: Message) -> None:
    around = message.pixel() if message.has("x") else None
    player.viewport.zoom_by(message.integer("steps", -64, 64), around)


@_command
def follow(player: Player, client: Client, message: Message) -> None:
    player.is_following = not player.is_following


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
def draw(player: Player, client: Client, message: Message) -> None:
    if player.viewport.zoom:
        raise LifeError("zoom in to draw: a pixel now stands for many cells")
    cell = player.viewport.cell_at(*message.pixel())
    if message.flag("continues") and client.stroke:
        client.stroke.reach(cell)
    else:
        client.stroke = Stroke(player, cell)
    player.is_following = False


@_command
def select(player: Player, client: Client, message: Message) -> None:
    cell = player.viewport.cell_at(*message.pixel())
    if message.flag("continues") and client.selecting:
        client.selecting.reach(cell)
    else:
        client.selecting = Selecting(player, cell)


@_command
def cancel(player: Player, client: Client, message: Message) -> None:
    if player.floating:
        player.cancel_paste()
    else:
        player.select(None)


@_command
def copy(player: Player, client: Client, message: Message) -> None:
    text = player.cut() if message.flag("cuts") else player.copy()
    client.send({"type": "clipboard", "text": text}, b"")


@_command
def start_paste(player: Player, client: Client, message: Message) -> None:
    if not message.has("text"):
        player.start_paste()
        return
    document = resolve(message.text("text"))
    player.start_paste(document.pattern)
    notices = list(document.notices)
    if document.rule != player.simulation.rule:
        notices.append(f"this pattern is for {document.rule}: open it to take its rule too")
    _notify(client, notices)


@_command
def paste(player: Player, client: Client, message: Message) -> None:
    mode = message.text("mode") if message.has("mode") else "or"
    player.paste(*player.viewport.cell_at(*message.pixel()), mode)


@_command
def transform(player: Player, client: Client, message: Message) -> None:
    player.transform(message.text("name"))


@_command
def random_fill(player: Player, client: Client, message: Message) -> None:
    player.random_fill(message.text("density"))


@_command
def load(player: Player, client: Client, message: Message) -> None:
    if message.has("data"):
        open_document(player, client, formats.read(message.data("data")))
    else:
        open_document(player, client, resolve(message.text("text")))


def open_document(player: Player, client: Client, document: Document) -> None:
    player.viewport.is_sheared = document.rule.is_hexagonal
    player.load(document)
    _notify(client, list(document.notices))


def _notify(client: Client, notices: list[str]) -> None:
    if notices:
        client.send({"type": "notice", "text": "; ".join(notices)}, b"")


@_command
def settings(player: Player, client: Client, message: Message) -> None:
    """A board after the rule's colon holds unless the message has edges too."""
    edges = message.text("edges") if message.has("edges") else None
    size = None
    if edges not in (None, "open"):
        size = parse_pair(message.text("size"), "the board's size", "40x30", 1)
    player.change_settings(message.text("rule"), size, edges)


@_command
def library(player: Player, client: Client, message: Message) -> None:
    words = message.text("words")[:200]
    _reply_later(client, reports.library, words)


@_command
def download(player: Player, client: Client, message: Message) -> None:
    format = message.choice("format", reports.DOWNLOADS)
    generations = message.integer("generations", 1, 1000) if format == "gif" else 0
    document = player.simulation.document()
    _reply_later(client, reports.download, document, format, generations)


@_command
def identify(player: Player, client: Client, message: Message) -> None:
    at = player.viewport.cell_at(*message.pixel()) if message.has("x") else None
    _require_free_hands(client)
    found = player.identify(at)
    _reply_later(client, lambda: reports.identity(found.result()))


@_command
def census(player: Player, client: Client, message: Message) -> None:
    _require_free_hands(client)
    found = player.census()
    _reply_later(client, lambda: reports.census(found.result()))


def _require_free_hands(client: Client) -> None:
    client.jobs = [job for job in client.jobs if not job.done()]
    if len(client.jobs) >= _MOST_JOBS:
        raise LifeError("still working on earlier requests: try again in a moment")


def _reply_later(client: Client, report: Callable[..., reports.Reply], *arguments: object) -> None:
    _require_free_hands(client)

    def reply() -> None:
        try:
            client.send(*report(*arguments))
        except Exception as error:
            complain(client, error)

    client.jobs.append(in_background(reply))
