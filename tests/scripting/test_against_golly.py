"""Scripts of our own print here what they print in Golly.

Each `.txt` file in `recorded/` is what the script beside it printed in Golly 5.1b1 on Linux, under
Python 3.11. After changing a script, record its output in Golly again.
"""

import re
from pathlib import Path

import pytest

from conwaylab.scripting.host import ScriptEnding
from conwaylab.scripting.running import read_script, run_script

FOLDER = Path(__file__).parent
# These are all the functions in Golly 5's Help/python.html.
FUNCTIONS = """
    addlayer advance autoupdate check clear clone copy cut dellayer doevent duplicate empty error
    evolve exit fit fitsel flip getalgo getbase getcell getcells getclip getclipstr getcolor
    getcolors getcursor getdir getevent getgen getheight getinfo getlayer getmag getname getoption
    getpath getpop getpos getrect getrule getselrect getstep getstring getview getwidth getxy hash
    join load maxlayers movelayer new note numalgos numlayers numstates open opendialog os parse
    paste putcells query randfill reset rotate run save savedialog select setalgo setbase setcell
    setclipstr setcolor setcolors setcursor setdir setgen setlayer setmag setname setoption setpos
    setrule setstep setview show shrink sound step store transform update visrect warn
"""
NO_LONGER_IN_THE_HELP = "appdir datadir dokey getkey help"


@pytest.mark.parametrize("name", ["tour", pytest.param("random_actions", marks=pytest.mark.slow)])
def test_a_script_prints_what_it_does_in_golly(name, workspace, capsys):
    path = FOLDER / "recorded" / f"{name}.py"
    assert run_script(path, read_script(path), workspace) == ScriptEnding()
    expected = path.with_suffix(".txt").read_text("utf-8")
    assert capsys.readouterr().out.splitlines() == expected.splitlines()


def test_the_module_has_each_of_gollys_functions_and_a_test_calls_each(g):
    names = {*FUNCTIONS.split(), *NO_LONGER_IN_THE_HELP.split()}
    assert {name for name in vars(g) if not name.startswith("_")} == names
    tests = "".join(path.read_text("utf-8") for path in FOLDER.rglob("*.py"))
    assert names - set(re.findall(r"\bg\.(\w+)\(", tests)) == set()
