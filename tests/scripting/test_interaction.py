"""The functions that reach the user: messages, dialogs, events, the view and the screen."""

import os
import sys
from pathlib import Path

import pytest

import conwaylab as life
from conwaylab.player.viewport import Viewport
from conwaylab.scripting import workspace as workspace_module
from conwaylab.scripting.host import Scene, UserInput
from conwaylab.scripting.workspace import Workspace
from conwaylab.world.world import simulation_of

HOOK = [0, 0, 1, 0, 2, 0, 3, 0, 3, 1]


def test_messages(g, host, tmp_path):
    (readme := tmp_path / "ReadMe").write_text("Hello")
    g.show("one")
    g.error("two")
    g.open(str(readme))
    g.help(str(readme))
    assert host.messages == ["one", "error: two", *[f"The script wants you to read {readme}"] * 2]
    with pytest.raises(TypeError, match="a string is needed, not int"):
        g.show(5)
    with pytest.raises(RuntimeError, match="is in Lua"):
        g.open("other.lua")
    assert g.os() == {"linux": "Linux", "win32": "Windows", "darwin": "Mac"}[sys.platform]
    with pytest.raises(SystemExit, match="Goodbye"):
        g.exit("Goodbye")


def test_dialogs_return_their_answers(g, host):
    host.answers += ["12", "No", "", ""]
    assert g.getstring("How many?", "3", "Count") == "12"
    assert g.query("Sure?", "It is slow.", "Yes", "No", "") == "No"
    g.note("Done")
    g.warn("Odd", False)
    assert [dialog[:5] for dialog in host.dialogs] == [
        ("text", "Count\nHow many?", "3", (), True),
        ("choice", "Sure?\nIt is slow.", "Yes", ("Yes", "No"), False),
        ("note", "Done", "", (), True),
        ("note", "Odd", "", (), False),
    ]


def test_to_cancel_stops_the_script_except_in_a_file_dialog(g, host):
    host.answers += [None] * 5
    for ask in (g.getstring, g.note):
        with pytest.raises(KeyboardInterrupt):
            ask("Go on?")
    assert (g.opendialog(), g.opendialog("Where?", "dir"), g.savedialog()) == ("", "", "")


def test_the_default_of_a_file_dialog_exists_or_overwrites_nothing(g, tmp_path):
    folder, old = str(tmp_path), tmp_path / "old.rle"
    old.touch()
    assert g.opendialog("", "", folder, "old.rle") == str(old)
    assert g.opendialog("", "", folder, "new.rle") == ""
    assert g.opendialog("", "", folder, "new.rle", False) == str(tmp_path / "new.rle")
    assert g.opendialog("", "dir", folder) == folder + os.sep
    assert g.savedialog("", "", folder, "old.rle") == str(tmp_path / "old-2.rle")
    assert g.savedialog("", "", folder, "old.rle", True) == str(old)


def test_a_scripts_folders_are_ours_and_exist(g, tmp_path):
    for name in ("data", "rules", "download"):
        assert Path(g.getdir(name)).is_dir()
        assert Path(g.getdir(name)).is_relative_to(tmp_path / "data")


def test_events_come_in_order_and_only_while_the_script_listens(g, host, monkeypatch):
    monkeypatch.setattr(workspace_module, "_POLL_SECONDS", 0)
    assert (g.getevent(), host.is_listening) == ("", True)
    events = ["click 3 -4 left none", "key a shift", "kup a", "key left none", "mup left"]
    host.inputs += [UserInput(events, drawing_state=0), UserInput(pointer="5 -6")]
    assert g.getevent() == events[0]
    assert [g.getkey() for _ in range(3)] == ["A", "", "\x1c"]
    assert (g.getxy(), g.getoption("drawingstate")) == ("5 -6", 0)
    assert (g.getevent(False), host.is_listening, g.getevent()) == ("", False, "")


def test_the_view_is_remembered_and_events_move_it(g):
    g.setview(320, 200)
    g.setpos("-1,000", "77")
    g.setmag(2)
    assert (g.getview(), g.getview(0), g.getpos(",")) == ((320, 200), (320, 200), ("-1,000", "77"))
    assert g.visrect([-1040, 52, 80, 50])
    assert not g.visrect([-1040, 52, 81, 50])
    g.doevent("key right none")
    g.dokey("\x1e")
    g.doevent("key [ none")
    g.doevent("click 1 2 left none")
    assert (g.getpos(), g.getmag()) == (("-984", "61"), 1)
    g.doevent("zoomin 160 100")
    assert (g.getpos(), g.getmag()) == (("-984", "61"), 2)
    g.putcells([10, -300, 109, -291])
    g.doevent("key f none")
    assert (g.getpos(), g.getmag()) == (("60", "-295"), 1)
    with pytest.raises(RuntimeError, match="unknown event 'jump'"):
        g.doevent("jump")


def test_each_layer_has_its_own_view_unless_they_are_synchronised(g):
    g.setpos("1", "2")
    g.clone()
    g.setpos("3", "4")
    g.setlayer(0)
    assert g.getpos() == ("1", "2")
    g.setoption("syncviews", True)
    g.setlayer(1)
    assert g.getpos() == ("1", "2")


def test_the_screen_gets_each_change_once_in_our_coordinates(host, golly_for):
    document = simulation_of(life.World(size=(21, 10), edges="torus")).document()
    g = golly_for(Workspace(host, Scene(document, document, view=Viewport(x=10, y=5))))
    assert g.getpos() == ("0", "0")
    g.putcells(HOOK, -10, -5)
    g.select([-9, -5, 3, 2])
    assert not host.scenes
    g.update()
    g.update()
    ((shown, _, selection, view),) = host.scenes
    assert set(shown.pattern) == {(0, 0), (1, 0), (2, 0), (3, 0), (3, 1)}
    assert (selection, view) == ((1, 0, 3, 2), None)
    g.autoupdate(True)
    g.setrule("B3/S23:T41,30")
    g.getpop()
    g.run(1)
    _, enlarged, stepped = host.scenes
    assert (enlarged.view.x, enlarged.view.y, enlarged.selection) == (20, 15, (11, 10, 3, 2))
    assert (stepped.document.generation, stepped.start) == (1, enlarged.document)


def test_the_clipboard_reads_as_a_file_does(g):
    with pytest.raises(RuntimeError, match="the clipboard is empty"):
        g.paste(0, 0, "or")
    g.setclipstr("Dear diary, nothing happened today.")
    with pytest.raises(RuntimeError, match="getclip: the clipboard: "):
        g.getclip()
    for text in (
        "\ufeffx = 6, y = 3\r\n$b4o$4bo!\r\n",
        "#N Hook\rx = 6, y = 3\r$b4o$4bo!",
        "[code]x = 6,\xa0y = 3, rule = B3/S23:T9,9\n$b4o$4bo![/code]",
    ):
        g.setclipstr(text)
        assert g.getclip() == [6, 3, 1, 1, 2, 1, 3, 1, 4, 1, 4, 2]
    g.setrule("//4")
    g.setclipstr("A.C!")
    assert g.getclip() == [3, 1, 0, 0, 1, 2, 0, 3, 0]
