"""Handles the page's messages about recent works, which are autosaved editing sessions.

recent     asks for the list of works
restore    opens the named work, or else the one that is on offer
dismiss    declines the offer
"""

from concurrent.futures import Future

from conwaylab.core.errors import LifeError
from conwaylab.player import recent_works
from conwaylab.player.autosave import Autosave
from conwaylab.player.player import Player
from conwaylab.system.workers import run_in_background
from conwaylab.web.client import Client
from conwaylab.web.messages import Message, Reply
from conwaylab.web.reports import work_card

MESSAGE_TYPES = "recent", "restore", "dismiss"


class RecentWorksHandler:
    """This class lists and opens works for all of an editor's pages.

    If the editor autosaves, each new page is offered the newest work of an earlier run, until any
    page restores a work or dismisses the offer.
    """

    def __init__(self, player: Player, autosave: Autosave | None) -> None:
        self._player = player
        self._list_works = autosave.list_works if autosave else recent_works.summaries
        self._offer = run_in_background(recent_works.newest) if autosave else None

    def offer_newest(self, client: Client) -> None:
        """Send the offer to a new page, as soon as the newest work has been looked up."""

        def send(offer: Future[recent_works.Summary | None]) -> None:
            if work := offer.result():
                client.send({"type": "offer", "text": work.time, "work": work_card(work)}, b"")

        if self._offer:
            self._offer.add_done_callback(send)

    def handle(self, client: Client, message: Message) -> None:
        """Carry out a message whose type is one of `MESSAGE_TYPES`."""
        kind = message.text("type")
        if kind == "recent":
            client.reply_later(self._list_reply)
            return
        if kind == "restore":
            name = message.text("text") if message.has("text") else self._offered_name()
            self._player.resume(recent_works.read(name))
        self._offer = None

    def _offered_name(self) -> str:
        if not (work := self._offer and self._offer.result()):
            raise LifeError("there is no earlier work to restore")
        return work.name

    def _list_reply(self) -> Reply:
        return {"type": "recent", "rows": [work_card(work) for work in self._list_works()]}, b""
