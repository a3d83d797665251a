"""The file that holds the View panel's settings."""

import shutil

import pytest

import conwaylab as life
from conwaylab.system.folders import data_folder
from conwaylab.web import preferences
from tests.support.environment import SAVED


@pytest.fixture
def path():
    data_folder().mkdir(parents=True, exist_ok=True)
    return data_folder() / "preferences.json"


def test_a_released_file_is_read_and_a_change_keeps_its_other_settings(path):
    shutil.copy(SAVED / "preferences.json", path)
    preferences.update({"grid": True})
    assert preferences.read() == {"theme": "dark", "grid": True, "trails": True}


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (b'{"theme": "da', {}),
        (b"\xff\xfe[", {}),
        (b"[1]", {}),
        (b'{"theme": "<b>", "grid": [], "size": 3, "trails": true}', {"trails": True}),
        ('{"theme": "dark"}\r\n'.encode("utf-8-sig"), {"theme": "dark"}),
    ],
)
def test_only_valid_settings_are_read(path, data, settings):
    path.write_bytes(data)
    assert preferences.read() == settings


def test_a_file_that_cannot_be_written_is_named(path):
    path.mkdir()
    with pytest.raises(life.LifeError, match=r"preferences\.json"):
        preferences.update({"grid": False})
