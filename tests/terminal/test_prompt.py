import io
import subprocess
import sys

import pytest

import conwaylab as life
from conwaylab.terminal.prompt import run_prompt
from tests.support.oracle import cells_of, step

GLIDER = {(4, 0), (5, 1), (3, 2), (4, 2), (5, 2)}
TYPED = "".join(f"{y} {x}\n" for x, y in GLIDER)


@pytest.fixture
def converse(monkeypatch, capsys):
    def converse(typed, world=None, **options):
        data = typed if isinstance(typed, bytes) else typed.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), "utf-8"))
        run_prompt(world or life.World(size=(8, 5)), **options)
        output = capsys.readouterr().out
        boards = [
            part[part.index("┌") : part.index("┘") + 1]
            for part in output.split("\nGeneration ")[1:]
        ]
        return output, [cells_of(life.loads(board).to_numpy()) for board in boards]

    return converse


def test_cells_are_row_then_column_and_each_yes_is_a_step(converse):
    output, boards = converse(TYPED + "-1 -1\ny\nmaybe\nYes\nn\ny\n")
    assert boards == [step(GLIDER, count) for count in range(3)]
    assert "Generation 2: 5 of 40 cells alive" in output
    assert output.count("Please answer y or n.") == 1


def test_invalid_replies_keep_the_cells_entered_so_far(converse):
    output, boards = converse(b"4 7\n7 4\n-1 2\n1\n\na \x1b[2J\n\xff\n1 2 3\n(0, 2)\n4 7\n-1 -1\n")
    assert boards == [{(7, 4), (2, 0)}]
    assert (output.count("off the board"), output.count("is not a cell")) == (2, 5)
    assert "\x1b" not in output


@pytest.mark.parametrize("typed", [TYPED, TYPED.strip(), TYPED + "-1 -1\n"])
def test_the_end_of_input_still_shows_the_board(converse, typed):
    assert converse(typed)[1] == [GLIDER]


def test_a_given_world_needs_no_cells(converse):
    world = life.World(life.Pattern(GLIDER), size=(8, 5))
    assert converse("y\n", world, ask_for_cells=False)[1] == [GLIDER, step(GLIDER)]


def test_the_open_plane_is_refused():
    with pytest.raises(life.LifeError, match="needs a board"):
        run_prompt(life.World())


def test_textual_is_not_imported():
    code = "import sys, conwaylab.terminal.prompt; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
