"""The widget's Python side, with the notebook's channel replaced by a queue."""

import json
import queue

import pytest

import conwaylab as life
from conwaylab.web import notebook


def test_edits_reach_the_world_and_pythons_reach_the_page():
    world, sent = life.World(size=(11, 5)), queue.SimpleQueue()
    widget = life.view(world)
    widget.send = lambda content, buffers: sent.put(content["header"])

    def send(kind, **fields):
        widget._receive(widget, {"page": "a", "text": json.dumps({"type": kind, **fields})}, [])

    def until(**fields):
        while not fields.items() <= sent.get(timeout=60).items():
            send("ack")
        send("ack")

    try:
        send("resize", width=110, height=50)
        send("draw", x=75, y=15)
        send("settings", rule="B36/S23")
        until(rule="B36/S23")
        assert (set(world.pattern), world.rule) == ({(7, 1)}, "B36/S23")
        world[0, 3] = 1
        widget._after_cell(None)
        until(population="2")
    finally:
        widget.close()


def test_view_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr(notebook, "find_spec", lambda name: None)
    with pytest.raises(life.LifeError, match=r"conwaylab\[notebook\]"):
        life.view(life.World())
