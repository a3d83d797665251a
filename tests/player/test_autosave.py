"""Saved work: what is kept, when, and how it comes back."""

import json
import os
import shutil
import signal
import zipfile

import pytest

import conwaylab as life
from conwaylab.player import recent_works
from conwaylab.player.autosave import Autosave
from conwaylab.player.input.gestures import Stroke
from conwaylab.player.player import Player
from conwaylab.system.folders import data_folder
from conwaylab.web import server
from tests.support import oracle
from tests.support.commands import start, start_interruptible, wait_until
from tests.support.environment import SAVED
from tests.support.players import GLIDER, HOOK, drawn_glider, go, player_of, settled
from tests.support.web_sockets import hook_world, send, socket_to, until


def drawings():
    """Return the starting cells of each listed work."""
    return [
        set(recent_works.read(work.name).timeline.origin.pattern)
        for work in recent_works.summaries()
    ]


def restored():
    player = player_of()
    player.resume(recent_works.read(next(recent_works.summaries()).name))
    return player


def save(name, cells, age=0):
    path = recent_works.write(name, player_of(cells).work())
    for each in (path, path.with_suffix(".zip")):
        os.utime(each, (1e9 - age, 1e9 - age))
    return path


def test_a_work_comes_back_with_its_drawing_and_its_edits():
    autosave = Autosave(player := drawn_glider())
    go(player, 20)
    Stroke(player, (0, 0)).extend_to((2, 0))
    shown = go(player, 33)
    autosave.save_last()
    assert [set(life.load(path).pattern) for path in autosave.paths] == [shown]
    player = restored()
    assert (player.world.generation, player.world.board, settled(player)) == (33, "P20,20", shown)
    assert go(player, 19) == oracle.step(GLIDER, 19)
    assert go(player, 21) == oracle.step(GLIDER, 21) | {(1, 0), (1, 1)}
    player.reset()
    assert settled(player) == GLIDER


def test_a_restored_work_starts_after_the_edits_that_the_memory_limit_dropped():
    autosave = Autosave(player := player_of(HOOK, memory=20_000))
    for generation in range(1, 12):
        go(player, generation)
        Stroke(player, (50, 3 * generation))
    autosave.save_last()
    again = restored()
    assert again.timeline.start == player.timeline.start > 1
    again.reset()
    assert settled(again) == HOOK


def test_an_unedited_world_is_not_autosaved():
    autosave = Autosave(player := player_of())
    go(player, 30)
    player.change_settings("B36/S23")
    player.load("acorn")
    Stroke(player, (30, 30))
    autosave.save_last()
    assert len(drawings()) == 1
    player.undo()
    player.clear()
    autosave.save_last()
    assert (drawings(), autosave.paths) == ([], [])


def test_each_world_has_its_own_entry_and_none_is_overwritten():
    autosave = Autosave(player := Player(life.World()))
    Stroke(player, (1, 1))
    player.change_settings("B36/S23")
    Stroke(player, (1, 2))
    player.load("3o$o!")
    Stroke(player, (5, 5))
    player.clear()
    Stroke(player, (7, 2))
    autosave.save_last()
    player.select_all()
    player.delete()
    autosave.save_last()
    player.resume(recent_works.read(autosave.paths[0].stem))
    Stroke(player, (1, 3))
    autosave.save_last()
    expected = [{(1, 1), (1, 2)}, {(0, 0), (1, 0), (2, 0), (0, 1), (5, 5)}, {(7, 2)}]
    assert sorted(map(sorted, drawings())) == sorted(
        map(sorted, [*expected, expected[0] | {(1, 3)}])
    )


def test_reset_does_not_take_later_drawings_out_of_the_saved_work():
    autosave = Autosave(player := player_of())
    go(player, 5)
    Stroke(player, (40, 40))
    player.reset()
    autosave.save_last()
    assert (40, 40) in restored().world.pattern


def test_a_work_is_listed_if_either_of_its_files_is_intact():
    paths = [save(f"w{n}", HOOK | {(9, n)}, age=n) for n in range(5)]

    def cut(path, length):
        stat = path.stat()
        path.write_bytes(path.read_bytes()[:length])
        os.utime(path, (stat.st_atime, stat.st_mtime))

    for number, length in ((0, -9), (1, 27), (2, 0)):
        cut(paths[number], length)
    for number in (0, 1, 3):
        cut(paths[number].with_suffix(".zip"), 200)
    paths[0].with_name("folder.mc").mkdir()
    assert drawings() == [HOOK | {(9, n)} for n in (2, 3, 4)]


@pytest.mark.slow
def test_any_damaged_byte_of_a_zip_falls_back_on_the_cells():
    path = save("w", HOOK).with_suffix(".zip")
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        assert set(recent_works.read("w").shown.pattern) == HOOK


def test_only_the_newest_are_kept(monkeypatch):
    monkeypatch.setattr(recent_works, "MAX_WORKS", 3)
    for n in range(5):
        folder = save(f"w{n}", HOOK, age=-n).parent
    assert [work.name for work in recent_works.summaries()] == ["w4", "w3", "w2"]
    assert len(list(folder.iterdir())) == 6


def test_released_autosaves_and_works_open():
    (folder := data_folder() / "autosave").mkdir(parents=True)
    shutil.copy(SAVED / "autosave.mc", folder)
    assert (
        "B36/S23, 14x9 torus, generation 1.18059e21" in next(recent_works.summaries()).description
    )
    assert restored().simulation.document().pattern == life.load(SAVED / "autosave.mc").pattern
    shutil.copy(SAVED / "work.zip", folder)
    (player := player_of()).resume(recent_works.read("work"))
    edited = oracle.step(GLIDER, 20) | {(0, 0), (1, 0), (2, 0)}
    assert (player.world.generation, player.world.comments) == (33, ["A glider"])
    assert settled(player) == oracle.step(edited, 13, size=(20, 24))
    assert (go(player, 20), go(player, 0)) == (edited, GLIDER)


def test_a_released_work_opens_with_its_own_table():
    (folder := data_folder() / "autosave").mkdir(parents=True)
    shutil.copy(SAVED / "table-work.zip", folder)
    (player := player_of()).resume(recent_works.read("table-work"))
    assert (player.world.rule, settled(player)) == ("Drift", {(2, 0), (4, 0), (0, 3)})
    assert (go(player, 3), go(player, 0)) == ({(3, 0), (5, 0), (1, 3)}, {(0, 0), (2, 0)})


def test_a_work_from_a_later_release_opens_as_its_cells():
    path = save("w", HOOK).with_suffix(".zip")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("work.json", '{"version": 99}')
    assert drawings() == [HOOK]


def test_a_later_version_is_not_read_as_this_one():
    shown = go(player := player_of(HOOK), 3)
    path = recent_works.write("w", player.work()).with_suffix(".zip")
    assert drawings() == [HOOK]
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["work.json"] = json.dumps(json.loads(members["work.json"]) | {"version": 99})
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    assert drawings() == [shown] != [HOOK]


def test_the_server_saves_as_it_goes_lists_works_and_names_no_path(tmp_path):
    life.World(life.pattern("glider")).save(tmp_path / "private.mc")
    with (
        server.running_server(world := hook_world(), None, True) as address,
        socket_to(address) as client,
    ):
        send(client, "resize", width=110, height=50)
        send(client, "draw", x=75, y=35)
        wait_until(lambda: drawings() == [HOOK | {(7, 3)}])
        send(client, "draw", x=85, y=35)
        send(client, "load", text="acorn")
        send(client, "recent")
        (row,) = until(client, "recent")[0]["rows"]
        assert row["picture"].startswith("data:image/png")
        for name in (str(tmp_path / "private"), "../../../private"):
            send(client, "restore", text=name)
            assert "no recent work" in until(client, "error")[0]["text"]
        send(client, "restore", text=row["name"])
        until(client, "frame", population="7", size="11x5")
    assert set(world.pattern) == HOOK | {(7, 3), (8, 3)}


SIGNAL_NAMES = [
    None,
    *(pytest.param(name, marks=pytest.mark.posix) for name in ("SIGTERM", "SIGHUP")),
]


@pytest.mark.slow
@pytest.mark.parametrize("signal_name", SIGNAL_NAMES)
def test_ctrl_c_or_a_signal_saves_and_the_next_run_offers_the_work(signal_name, tmp_path):
    only_at_the_end = "import conwaylab.player.autosave as a; a.Autosave.save_if_due = id"
    flags = "web", "--size", "11x5", "--no-browser"
    process, press_ctrl_c = start_interruptible(*flags, folder=tmp_path, first=only_at_the_end)
    with socket_to(process.stdout.readline().strip()) as client:
        send(client, "resize", width=110, height=50)
        send(client, "draw", x=75, y=15)
        send(client, "step")
        until(client, "frame", generation="1")
        process.send_signal(signal.Signals[signal_name]) if signal_name else press_ctrl_c()
        assert process.wait(60) == (-signal.Signals[signal_name] if signal_name else 130)
    gun = life.World(life.pattern("gosper-glider-gun"))
    with server.running_server(gun, None, True) as address, socket_to(address) as client:
        send(client, "resize", width=110, height=50)
        send(client, "step")
        until(client, "frame", generation="1")
    with (
        server.running_server(world := life.World(), None, True) as address,
        socket_to(address) as client,
    ):
        until(client, "offer")
        for kind in ("restore", "reset"):
            send(client, kind)
        send(client, "resize", width=110, height=50)
        until(client, "frame", population="1")
    assert (set(world.pattern), world.board) == ({(7, 1)}, "P11,5")


@pytest.mark.posix
def test_an_ignored_sighup_stays_ignored():
    as_under_nohup = "import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    process = start("web", "--size", "11x5", "--no-browser", first=as_under_nohup)
    address = process.stdout.readline().strip()
    process.send_signal(signal.SIGHUP)
    process.terminate()
    assert (address[:4], process.wait(60)) == ("http", -signal.SIGTERM)


@pytest.mark.posix
def test_a_stuck_program_still_saves_and_ends():
    script = """
import contextlib, signal, threading
from conwaylab import World
from conwaylab.system.interrupts import treat_termination_as_ctrl_c
from conwaylab.terminal import app
def hang(_):
    signal.raise_signal(signal.SIGHUP)
    threading.Event().wait()
app._STUCK_SECONDS, app.PlayerApp.run, app.terminal_input = 0.01, hang, contextlib.nullcontext
app.Autosave.save_last = lambda *_, **__: print("saved", flush=True)
with treat_termination_as_ctrl_c():
    app.play(World())
"""
    process = start(first=script)
    assert (process.communicate(timeout=60)[0], process.returncode) == ("saved\n", 129)
