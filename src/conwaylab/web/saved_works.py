"""Autosaves the editor's world, and keeps each page up to date with the saved works.

A "work" is an autosaved editing session. A page that opens on an untouched world is offered the
newest one. The offer is withdrawn from every page once the world is edited or replaced, because
accepting it would then put older work in place of newer.
"""

import time
from collections.abc import Callable
from functools import partial

from conwaylab.core.errors import LifeError
from conwaylab.player import recent_works
from conwaylab.player.autosave import POLL_SECONDS, Autosave
from conwaylab.player.player import Player
from conwaylab.system.workers import run_in_background
from conwaylab.web import reports
from conwaylab.web.client import Client
from conwaylab.web.messages import Message

MESSAGE_TYPES = "recent", "close_recent", "restore", "dismiss"


class SavedWorks:
    """A SavedWorks deals with one editor's works. Only the editor's thread may use it.

    Without `autosaves`, works can be listed and opened, but none is saved or offered.
    """

    def __init__(self, player: Player, autosaves: bool) -> None:
        self._player = player
        self.autosave = Autosave(player) if autosaves else None
        self._is_offering = autosaves
        self._first_timeline_id = player.timeline.id
        self._next_folder_check_time = 0.0

    def prepare_offer(self, client: Client, on_ready: Callable[[], None]) -> None:
        """Look for the work to offer to a new page. Another thread calls `on_ready` afterwards."""
        if self._is_offering:
            client.offer = run_in_background(recent_works.newest)
            client.offer.add_done_callback(lambda _: on_ready())

    def _offer_for(self, client: Client) -> recent_works.Summary | None:
        """Return the work that is now on offer to a page, if any."""
        timeline = self._player.timeline
        if timeline.is_edited or timeline.id != self._first_timeline_id:
            self._is_offering = False
        if self._is_offering and client.offer and client.offer.done():
            return None if client.offer.exception() else client.offer.result()
        return None

    def handle(self, client: Client, message: Message) -> None:
        """Carry out a message of one of the `MESSAGE_TYPES`."""
        if client.message_type == "recent":
            client.listed_works = recent_works.save_times()
            list_works = self.autosave.list_works if self.autosave else recent_works.summaries
            client.reply_later(lambda: reports.recent(list_works()))
        elif client.message_type == "close_recent":
            client.listed_works = None
        elif client.message_type == "dismiss":
            self._is_offering = False
        else:
            name = message.text("text") if message.has("text") else self._offered_name(client)
            self._player.resume(recent_works.read(name))
            self._is_offering = False

    def _offered_name(self, client: Client) -> str:
        if not (offer := self._offer_for(client)):
            raise LifeError("there is no earlier work on offer: see the Recent panel")
        return offer.name

    def update_pages(self, clients: list[Client]) -> None:
        """Tell the pages of any change in the offer, the autosave's health or the list of works."""
        problem = self.autosave.problem if self.autosave else ""
        for client in clients:
            offer = self._offer_for(client)
            client.send_if_changed("offer", offer, partial(reports.offer, offer))
            client.send_if_changed("autosave", problem, lambda: {"text": problem})
        # Another editor may have saved a work, so only the folder can tell what has changed.
        listing = [client for client in clients if client.listed_works is not None]
        if listing and time.perf_counter() >= self._next_folder_check_time:
            self._next_folder_check_time = time.perf_counter() + POLL_SECONDS
            save_times = recent_works.save_times()
            for client in listing:
                if client.listed_works != save_times:
                    client.listed_works = None  # The page asks again if its panel is still open.
                    client.send({"type": "works_changed"}, b"")
