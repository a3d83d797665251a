"""The page's list of recent works, and its offer of the newest."""

from concurrent.futures import Future

from conwaylab.core.errors import LifeError
from conwaylab.player import recent_works
from conwaylab.player.autosave import Autosave
from conwaylab.player.player import Player
from conwaylab.player.recent_works import Summary
from conwaylab.system.workers import run_in_background
from conwaylab.web.client import Client, Reply
from conwaylab.web.messages import Message
from conwaylab.web.reports import work_card

MESSAGES = "recent", "restore", "dismiss"


class Recent:
    """An editor that does not autosave can open works, but makes no offer."""

    def __init__(self, player: Player, autosave: Autosave | None) -> None:
        self._player, self._autosave = player, autosave
        self._offer: Future[Summary | None] | None = None
        if autosave:
            self._offer = run_in_background(recent_works.newest)

    def make_offer(self, client: Client) -> None:
        def send(offer: Future[Summary | None]) -> None:
            if work := offer.result():
                client.send({"type": "offer", "text": work.time, "work": work_card(work)}, b"")

        if self._offer:
            self._offer.add_done_callback(send)

    def perform(self, client: Client, message: Message) -> None:
        kind = message.choice("type", MESSAGES)
        if kind == "recent":
            client.reply_later(self._listing)
            return
        if kind == "restore":
            name = message.text("text") if message.has("text") else self._offered()
            self._player.resume(recent_works.read(name))
        self._offer = None

    def _offered(self) -> str:
        if not (work := self._offer and self._offer.result()):
            raise LifeError("there is no earlier work to restore")
        return work.name

    def _listing(self) -> Reply:
        found = self._autosave.list_works() if self._autosave else recent_works.summaries()
        return {"type": "recent", "rows": [work_card(work) for work in found]}, b""
