"""A mistyped rule gets a suggestion if there is a sure one, in words that suit each interface."""

import zipfile

import pytest

import conwaylab as life
from conwaylab.core.messages import text_for
from conwaylab.player.player import Player

TABLE = "@RULE {}\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"


def refusal(action, *arguments, **options):
    with pytest.raises(life.LifeError) as caught:
        action(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("HigLife", "HighLife"),
        ("lfie", "Life"),
        ("Brians Brian", "Brian's Brain"),
        ("day and nite", "Day & Night"),
        ("Wirewolrd", "WireWorld"),
        ("Langton Ant", "Langtons-Ant"),
        ("LifeHistroy", "LifeHistory"),
        ("B36/S23Supper", "B36/S23Super"),
        ("HigLifeHistory", "HighLifeHistory"),
        ("B3\\S23", "B3/S23"),
        ("b36, s23", "B36/S23"),
        ("S23;B3", "B3/S23"),
        ("B3|S23", "B3/S23"),
        ("B3/S2,3", "B3/S23"),
        ("3B/23S", "B3/S23"),
        ("B3/23S", "B3/S23"),
        ("B2-a//S12", "B2-a/S12"),
        ("345\\2\\4", "345/2/4"),
        ('"B3/S23"', "B3/S23"),
    ],
)
def test_a_near_miss_gets_a_suggestion_that_works(typed, meant):
    message = refusal(life.World, rule=typed).message
    for interface in ("python", "command", "page"):
        assert f"did you mean '{meant}'?" in text_for(interface, message)
    life.World(rule=meant)


@pytest.mark.parametrize("typed", ["", "Marmalade", "110", "1.5", "B3,B4", "B9\\S23"])
def test_anything_else_gets_none(typed):
    assert "did you mean" not in str(refusal(life.World, rule=typed))


def test_a_users_tables_are_suggested_from_wherever_they_would_be_found(tmp_path, monkeypatch):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/ForestFire.rule").write_text(TABLE.format("ForestFire"))
    with zipfile.ZipFile(tmp_path / "rules.zip", "w") as archive:
        archive.writestr("more/Snowdrift.rule", TABLE.format("Snowdrift"))
    for place, typed, meant in (
        ("rules", "ForrestFire", "ForestFire"),
        ("rules.zip", "Snowdirft", "Snowdrift"),
    ):
        assert "did you mean" not in str(refusal(life.World, rule=typed))
        monkeypatch.setenv("CONWAYLAB_RULES", str(tmp_path / place))
        assert f"did you mean '{meant}'?" in str(refusal(life.World, rule=typed))
    (file := tmp_path / "rules/a.rle").write_text("x = 1, y = 1, rule = ForestFier\nA!")
    assert "did you mean 'ForestFire'?" in str(refusal(life.load, file))
    player = Player(life.World(rule=tmp_path / "rules/ForestFire.rule"))
    assert "did you mean 'ForestFire'?" in str(refusal(player.change_settings, "ForestFier"))


def test_the_page_is_told_only_what_can_be_done_there():
    error = refusal(life.loads, "x = 1, y = 1, rule = Marmalade\nA!")
    assert "CONWAYLAB_RULES" in str(error)
    assert text_for("page", error.message).endswith(", or drop 'Marmalade.rule' on the board")


def test_an_editor_queries_a_valid_rule_with_a_misplaced_slash():
    player = Player(life.World())
    assert player.change_settings("B3S/23") == "B3S/23 has 23 states: did you mean 'B3/S23'?"
    assert player.change_settings("B2S/3") == player.change_settings("B2S/20") == ""
