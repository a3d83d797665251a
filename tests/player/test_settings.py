"""Changing the editor's rule or board keeps what each cell is, or is refused at once."""

import numpy as np
import pytest

import conwaylab as life
from conwaylab.core.errors import DoesNotFit
from conwaylab.player.player import Player
from tests.support import oracle
from tests.support.golly import RULES
from tests.support.players import HOOK

# Each rule has a letter for each of its states: 0 is empty, L is plainly alive, D is dying, M is
# marked and alive, m is marked and dead, I and i are Investigator's on and off, and T is a table's.
STATES = {
    "Life": "0L",
    "W110": "0L",
    "Bosco": "0L",
    "Brian's Brain": "0LD",
    "Star Wars": "0LDD",
    "R2,C9,S2-3,B3": "0L" + "D" * 7,
    "LifeHistory": "0LmMmMm",
    "B36/S23Super": "0L" + "mM" * 12,
    "LifeInvestigator": "0LIiIiIiIiIiIiiIIIiIi",
    "WireWorld": "0LTT",
    "Langtons-Ant": "0L" + "T" * 8,
}


def each_state(rule):
    """Return a world with a row of the rule's states, from 1 up."""
    return life.World(life.Pattern.from_numpy([range(1, len(STATES[rule]))]), rule)


def expected_states(old, new):
    """A state stays if it has the same letter in both rules. Otherwise only life is kept."""
    return [
        state if STATES[new][state : state + 1] == letter else int(letter in "MI")
        for state, letter in enumerate(STATES[old])
    ][1:]


@pytest.mark.parametrize("old", STATES)
def test_no_cell_changes_its_meaning_with_the_rule(old):
    for new in STATES:
        player = Player(world := each_state(old))
        expected = expected_states(old, new)
        notice = player.change_settings(new)
        assert world.to_numpy((0, 0, len(expected), 1)).tolist() == [expected], new
        assert ("dropped" in notice) == (world.pattern != each_state(old).pattern), new
        player.undo()
        assert world.pattern == each_state(old).pattern


@pytest.mark.parametrize("old", STATES)
def test_no_cell_changes_its_meaning_in_a_paste(old):
    for new in STATES:
        player = Player(life.World(rule=new))
        expected = expected_states(old, new)
        notice = player.start_paste(life.dumps(each_state(old)))
        assert player.floating.to_numpy().tolist() == [np.trim_zeros(expected)], new
        assert notice or expected == list(range(1, len(STATES[old]))), new


@pytest.mark.parametrize(
    ("rule", "file"),
    [("Brian's Brain", "BriansBrain"), ("Star Wars", "StarWars"), ("LifeHistory", "LifeHistory")],
)
def test_states_pass_between_a_rule_and_its_own_table(golly_patterns, rule, file):
    player = Player(world := each_state(rule))
    for new in (life.World(rule=RULES / f"{file}.rule").rule.rule, rule):
        assert player.change_settings(new) == ""
        assert world.pattern == each_state(rule).pattern


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Star Wars", "LifeHistory"),
        ("Star Wars", "LifeInvestigator"),
        ("LifeInvestigator", "Star Wars"),
        ("LifeInvestigator", "LifeSuper"),
    ],
)
def test_python_and_files_refuse_a_state_that_would_change_its_meaning(old, new):
    cells = life.World(life.Pattern.from_numpy([[1, 2, 3]]), old).pattern
    for change in (
        lambda: life.World(cells, new),
        lambda: life.World(rule=new).paste(cells),
        lambda: life.loads(life.dumps(cells), rule=new),
    ):
        with pytest.raises(life.LifeError, match=r"cell state 3 .* is not allowed in"):
            change()
    assert not life.World([(1, 0)], new).paste(cells, mode="erase").population
    assert life.World(cells, "WireWorld").to_numpy().tolist() == [[1, 2, 3]]


def test_python_drops_the_markings_of_history_under_investigator():
    cells = each_state("LifeHistory").pattern
    assert life.World(cells, "LifeInvestigator").to_numpy().tolist() == [[1, 0, 1, 0, 1]]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Golly cannot read")
@pytest.mark.parametrize(
    "rule",
    [
        "Life:T100000000,90000000",
        "Life:P100000000,90000000",
        "Star Wars:K100000000*,90000000",
        "WireWorld:S100000000",
        "Bosco:T100000000,90000000",
        "B0/S8:T100000000,90000000",
    ],
)
def test_a_board_too_large_to_step_is_refused_by_the_editor_alone(rule):
    player = Player(world := life.World(life.Pattern(HOOK), size=(20, 12)))
    text = life.dumps(life.World(life.Pattern(HOOK), rule), "mc")
    huge = life.loads(text)
    assert life.dumps(huge, "mc") == text
    for action in (
        lambda: player.change_settings(rule),
        lambda: player.load(text),
        lambda: Player(huge),
    ):
        with pytest.raises(life.LifeError, match=r"cannot step a 100000000x.* of memory"):
            action()
    assert (world.rule, world.board, player.history.past) == ("B3/S23", "P20,12", [])
    assert set(world.step()) == oracle.step(HOOK, size=(20, 12))


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["Life", "WireWorld", "Bosco"])
def test_a_board_is_accepted_just_if_it_steps(rule):
    outcomes = set()
    for board in ("T900,700", "P1000000,3", "T0,500", "P0,900000", "P9000,7000", "T300,200"):
        player = Player(life.World(life.Pattern(HOOK), memory="4M"))
        is_accepted = succeeds(player.change_settings, f"{rule}:{board}")
        assert is_accepted == succeeds(life.World(HOOK, f"{rule}:{board}", memory="4M").step)
        outcomes.add(is_accepted)
    assert outcomes == {True, False}


def succeeds(action, *arguments):
    try:
        action(*arguments)
    except DoesNotFit:
        return False
    return True


def test_undo_returns_to_a_board_however_little_memory_is_left(monkeypatch):
    player = Player(world := life.World(life.Pattern(HOOK), size=(20000, 12000)))
    player.change_settings(size=(20, 12))
    monkeypatch.setattr("conwaylab.core.validation.memory.free_memory", lambda: 0)
    player.undo()
    assert (world.board, set(world)) == ("P20000,12000", HOOK)


def test_the_players_own_copy_keeps_its_rule():
    player = Player(life.World(life.Pattern.from_numpy([[1, 2, 3, 1]]), "Star Wars"))
    player.copy()
    player.change_settings("LifeHistory")
    assert "dropped 2 dying cells" in player.start_paste()
    assert player.floating.to_numpy().tolist() == [[1, 0, 0, 1]]
