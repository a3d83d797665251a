"""Tests of finding patterns in the user's own folders and zips, and in Golly's."""

import gzip
import os
import zipfile

import pytest
from playwright.sync_api import expect

import conwaylab as life
from conwaylab import LifeError, LifeWarning
from conwaylab.catalog import file_headers, user_collections
from conwaylab.web import reports
from tests.support.commands import life as command
from tests.support.commands import records
from tests.support.pages import board, button, shows

HOOK = {(0, 0), (1, 0), (2, 0), (2, 1)}
ZORK = "#N Great Zork\n#O A. Person\n#C A <b>quuxish</b> hook\x07.\n#C www.example.org/zork\n"
ZORK += "x = 3, y = 2, rule = 23/36\n3o$2bo!"


@pytest.fixture
def collection(tmp_path, monkeypatch):
    (folder := tmp_path / "mine" / "deep").mkdir(parents=True)
    (folder / "zork.rle").write_text(ZORK, "utf-16")
    (folder / "zork.cells").write_text("!Name: Plain zork\nOO\n")
    (folder / "glider.rle.gz").write_bytes(gzip.compress(b"#C quuxish\n4o!"))
    (folder / "quuxish grid.csv").write_text("0,1,1\n1,0,0\n")
    (folder / "quuxish notes.txt").write_text("Not a pattern at all.")
    (folder / "quuxish broken.rle").write_text("x = 1, y = 1\n?!")
    with zipfile.ZipFile(tmp_path / "wiki.zip", "w") as archive:
        archive.writestr("zork.rle", "5o!")
        archive.writestr("in/snork.mc", "[M2]\n#R B2/S\n#C quuxish\n**$\n4 0 0 0 1\n")
        archive.writestr("__MACOSX/._snork.mc", "quuxish")
    paths = folder.parent, tmp_path / "wiki.zip"
    monkeypatch.setenv("CONWAYLAB_PATTERNS", os.pathsep.join(map(str, paths)))
    monkeypatch.setattr(user_collections, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(user_collections, "golly_folder", lambda name: None)
    return folder


def test_records(collection):
    assert life.patterns("great quuxish") == [
        {
            "name": "zork",
            "title": "Great Zork",
            "kind": "file",
            "rule": "B36/S23",
            "description": "A <b>quuxish</b> hook?. By A. Person.",
        }
    ]
    names = ["quuxish broken", "quuxish grid", "mine/deep/glider", "zork", "snork"]
    assert [each["name"] for each in life.patterns("quuxish")] == names
    assert [each["name"] for each in life.patterns("glider gun")][:1] == ["gosper-glider-gun"]


def test_every_listed_name_opens_its_own_file(collection):
    populations = {each["name"]: len(life.load(each["name"])) for each in life.patterns("zork")}
    assert populations == {"zork": 4, "mine/deep/zork.cells": 2, "wiki/zork": 5}
    for name in ("Zork", "great-zork", "mine/deep/zork"):
        assert (set(life.load(name)), life.load(name).rule) == (HOOK, "B36/S23")
    assert [len(life.pattern(name)) for name in ("glider", "mine/deep/glider")] == [5, 4]
    assert life.identify("snork").rule == "B2/S"
    for name, cause in (("snorrk", "did you mean 'snork'"), ("quuxish broken", "line 2")):
        with pytest.raises(LifeError, match=cause):
            life.load(name)


def test_the_index_follows_the_files(collection, tmp_path, monkeypatch):
    life.patterns()
    files_read, read_header = [], file_headers.read_header
    monkeypatch.setattr(
        file_headers, "read_header", lambda *file: files_read.append(file[1]) or read_header(*file)
    )
    (collection / "zork.rle").write_text("#N Lesser Zork\n2o!")
    (collection / "glider.rle.gz").unlink()
    assert [each["title"] for each in life.patterns("lesser")] == ["Lesser Zork"]
    assert not life.patterns("deep glider") and files_read == ["deep/zork.rle"]
    for index in (tmp_path / "cache").iterdir():
        index.write_bytes(index.read_bytes().replace(b"Lesser", b"Broken"))
    user_collections._build_index.cache_clear()
    assert life.patterns("lesser")[0]["title"] == "Lesser Zork"


def test_a_bad_collection_does_not_hide_the_others(collection, tmp_path, monkeypatch):
    (tmp_path / "wiki.zip").write_bytes(b"PK\x03\x04 no more")
    monkeypatch.setenv(
        "CONWAYLAB_PATTERNS", f"{tmp_path / 'gone'}{os.pathsep}{os.environ['CONWAYLAB_PATTERNS']}"
    )
    with pytest.warns(LifeWarning, match="is left out") as caught:
        assert set(life.load("zork")) == HOOK
    assert len(caught) == 2


def test_the_commands(collection, tmp_path):
    assert command("patterns", "great", "quuxish").stdout.split()[:3] == ["zork", "file", "A"]
    assert records("run", "snork", "-g", 0)[0]["rule"] == "B2/S"


def test_gollys_collection(golly_patterns):
    (found,) = life.patterns("lidka-predecessor")
    path = next(golly_patterns.rglob("lidka-predecessor.rle"))
    assert life.load(found["name"]).pattern == life.load(path).pattern


@pytest.mark.slow
def test_the_editors_library(collection, visit, monkeypatch):
    monkeypatch.setattr(reports, "_DRAWING_SECONDS", 1e-4)  # Pictures then come one by one.
    monkeypatch.setattr(reports, "_MAX_LIBRARY_FILES", 4)
    page = visit(world := board())
    button(page, "Library").click()
    page.get_by_label("Search the library").fill("quuxish")
    expect(page.locator("#library-rows")).to_contain_text("1 more: add words")
    expect(page.locator("#library-rows img")).to_have_count(3)
    expect(page.locator("#library-rows")).to_contain_text("A <b>quuxish</b> hook")
    button(page, "Open Great Zork").click()
    shows(page, population=4)
    assert (set(world), world.rule) == (HOOK, "B36/S23")


@pytest.mark.parametrize("name", ["[old] gun", "a$b", "boom!"])
def test_a_name_may_contain_the_characters_of_pasted_cells(name, tmp_path, monkeypatch):
    (tmp_path / f"{name}.rle").write_text("3o$o!")
    monkeypatch.setenv("CONWAYLAB_PATTERNS", str(tmp_path))
    assert set(life.load(name)) == {(0, 0), (1, 0), (2, 0), (0, 1)}
