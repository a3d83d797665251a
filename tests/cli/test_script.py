"""`life script`."""

import os
import subprocess
import textwrap
from importlib.util import find_spec

import pytest

import conwaylab
from tests.support import oracle
from tests.support.commands import life, start, start_interruptible, wait_until

HOOK = {(0, 0), (1, 0), (2, 0), (3, 0), (3, 1)}
DRAW_HOOK = "g.putcells(g.parse('4o$3bo!'))\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def script(tmp_path):
    def script(text, name="scripts/test.py"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"import golly as g\n{textwrap.dedent(text)}", "utf-8")
        return name

    return script


def failed(*arguments):
    """Return the standard error of a command that prints a traceback."""
    process = start("script", *arguments, stdin=subprocess.DEVNULL)
    errors = process.communicate(timeout=200)[1]
    assert process.returncode == 1
    return errors


def saved(name):
    world = conwaylab.load(name)
    return world.generation, set(world.pattern)


def test_a_script_works_on_the_source_and_its_selection(script, tmp_path):
    conwaylab.World(conwaylab.Pattern(HOOK), size=(11, 6), edges="torus").save("in.rle")
    text = """
        print(g.getselrect(), g.getname(), g.getpath(), __name__)
        g.flip(0)
        g.show("Flipped \\x1b[31m")
        g.run(2)
        g.save("beside.rle", "rle")
    """
    done = life("script", script(text), "in.rle", "--select", "-5,-3,5,2", "-o", "out.rle")
    assert done.stdout == f"[-5, -3, 5, 2] in.rle {tmp_path / 'in.rle'} __main__\n"
    assert "Flipped ?[31m\n" in done.stderr
    expected = oracle.step({(4 - x, y) for x, y in HOOK}, 2, size=(11, 6), torus=True)
    assert saved("out.rle") == saved("scripts/beside.rle") == (2, expected)
    refusal = life("script", script(""), "in.rle", "--select", "0,0,11,6", status=2).stderr
    assert "--select: the rectangle [0, 0, 11, 6] is not on the 11x6 torus" in refusal


def test_the_current_layer_is_printed_without_what_the_script_prints(script):
    done = life("script", script(f"print('Hello')\ng.addlayer()\n{DRAW_HOOK}"), "glider", "-o", "-")
    assert set(conwaylab.loads(done.stdout).pattern) == HOOK
    assert "Hello" in done.stderr
    assert find_spec("golly") is None


def test_answers_come_in_order_and_then_the_defaults(script, tmp_path):
    (tmp_path / "mine.rle").touch()
    text = """
        g.note("No answer is used up.")
        print(g.getstring("A?"), g.query("B?", ""), g.opendialog(), g.getstring("D?", "four"))
        print(g.query("E?", "", "Maybe"), repr(g.savedialog()), repr(g.getclipstr()))
    """
    answers = "--answer", "one", "--answer", "no", "--answer", "mine.rle"
    done = life("script", script(text), *answers, stdin="3o!")
    assert done.stdout == f"one No {tmp_path / 'mine.rle'} four\nMaybe '' '3o!'\n"
    assert "D?\n> four (the default" in done.stderr
    assert "did not ask for 1 answer" in life("script", script(""), "--answer", "spare").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "answers", "cause"),
    [
        ("g.query('Sure?', '')", ["--answer", "Perhaps"], "must be Yes or No or Cancel"),
        ("g.opendialog()", ["--answer", "gone.rle"], "there is no file 'gone.rle'"),
        ("while not g.getstring('Name?'): pass", [], "keeps asking the same question"),
    ],
)
def test_an_answer_that_will_not_do(script, text, answers, cause):
    assert cause in failed(script(text), *answers).splitlines()[-1]


@pytest.mark.posix
def test_a_terminal_is_asked_until_the_answer_will_do(script):
    import pty

    text = "g.show('Working')\nprint(g.getstring('A?', 'x'), g.query('B?', ''), g.getstring('C?'))"
    ours, theirs = pty.openpty()
    process = start("script", script(text), stdin=theirs, stderr=theirs)
    os.write(ours, b"\nperhaps\nNO\n two words \n")
    assert process.communicate(timeout=200)[0] == "x No two words\n"
    screen = b""
    while b"C?" not in screen:
        screen += os.read(ours, 10_000)
    assert all(part in screen for part in (b"Working", b"[x] > ", b"not 'perhaps'"))


@pytest.mark.posix
def test_a_status_line_on_the_terminal_does_not_take_the_printed_pattern(script):
    import pty

    _, terminal = pty.openpty()
    process = start("script", script(f"g.show('Working')\n{DRAW_HOOK}"), "-o", "-", stderr=terminal)
    assert set(conwaylab.loads(process.communicate(timeout=200)[0]).pattern) == HOOK


def test_an_exception_shows_only_the_scripts_lines_and_keeps_the_cells(script, tmp_path):
    script("def mark():\n    g.setcell(0, 0, 9)\n", "scripts/helper.py")
    text = f"import helper\n{DRAW_HOOK}g.run(1)\ntry:\n    1 / 0\nfinally:\n    helper.mark()\n"
    errors = failed(script(text), "-o", "out.rle")
    files = [line.strip() for line in errors.splitlines() if line.startswith("  File")]
    assert files == [
        f'File "{tmp_path / "scripts/test.py"}", line 6, in <module>',
        f'File "{tmp_path / "scripts/test.py"}", line 8, in <module>',
        f'File "{tmp_path / "scripts/helper.py"}", line 3, in mark',
    ]
    assert "    g.setcell(0, 0, 9)\nRuntimeError: setcell: cell state 9 is not allowed" in errors
    assert errors.endswith("Stopped at generation 1, which is saved in out.rle.\n")
    assert saved("out.rle") == (1, oracle.step(HOOK))


def test_a_script_that_fails_before_any_change_overwrites_nothing(script, tmp_path):
    (tmp_path / "out.rle").write_text("3o!")
    errors = failed(script("print 'Python 2'"), "glider", "-o", "out.rle")
    assert "line 2\n    print 'Python 2'" in errors
    assert "conwaylab" not in errors
    assert (tmp_path / "out.rle").read_text() == "3o!"


def test_mistakes_are_reported_before_the_script_runs(script):
    assert "there is no such file" in life("script", "gone.py", status=2).stderr
    done = life("script", script("print('Ran')"), "-o", "out.unknown", status=2)
    assert (done.stdout, "cannot tell a format" in done.stderr) == ("", True)


def test_ctrl_c_lets_the_script_tidy_up_and_keeps_the_cells(script, tmp_path):
    text = """
        try:
            g.putcells(g.parse("4o$3bo!"))
            open("started", "w").close()
            while True:
                g.getevent()
        finally:
            g.setcell(9, -2, 1)
    """
    process, interrupt = start_interruptible("script", script(text), "-o", "a.mc", folder=tmp_path)
    wait_until((tmp_path / "scripts/started").exists)
    interrupt()
    errors = process.communicate(timeout=200)[1]
    assert errors.endswith("Interrupted at generation 0, which is saved in a.mc.\n")
    assert (process.returncode, saved("a.mc")) == (130, (0, HOOK | {(9, -2)}))


def test_cells_that_cannot_be_saved_are_rescued(script, tmp_path):
    (tmp_path / "results").mkdir()
    text = f"import os\nos.rmdir('../results')\n{DRAW_HOOK}"
    errors = life("script", script(text), "-o", "results/out.rle", status=1).stderr
    assert saved(errors.strip().rpartition(" is kept in ")[2]) == (0, HOOK)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "status", "message"),
    [("g.exit()", 0, ""), ("g.exit('No more.')", 1, "No more.\n"), ("raise SystemExit(7)", 7, "")],
)
def test_leaving_a_script_saves_its_cells(script, ending, status, message):
    text = f"{DRAW_HOOK}{ending}\ng.new('')"
    assert life("script", script(text), "-o", "a.rle", status=status).stderr.startswith(message)
    assert saved("a.rle") == (0, HOOK)


def test_text_for_the_clipboard_is_not_lost(script):
    done = life("script", script("g.setclipstr('period 3\\nspeed c/3')"))
    assert done.stderr == "The script has put this on the clipboard:\nperiod 3\nspeed c/3\n"


@pytest.mark.slow
@pytest.mark.posix
def test_glife_is_found_in_gollys_folder_or_the_error_says_where_to_get_it(script, tmp_path):
    text = "import glife\nprint(glife.WHERE, g.getdir('app'))"
    script("WHERE = 'here'", "Golly/Scripts/Python/glife/__init__.py")
    (program := tmp_path / "Golly/golly").touch(0o755)
    expected = f"here {program.parent}/\n"
    assert life("script", script(text, "Golly/Scripts/Python/More/a.py")).stdout == expected
    assert life("script", script(text), env={"PATH": str(program.parent)}).stdout == expected
    without_golly = "import conwaylab.system.golly as golly\ngolly.golly_folder = lambda name: None"
    process = start("script", script(text), first=without_golly)
    assert "Download Golly from https://golly.sourceforge.io" in process.communicate()[1]


def test_a_neighbour_does_not_hide_the_standard_library(script, tmp_path):
    script("raise SystemExit('The neighbour has run.')", "scripts/tempfile.py")
    done = life("script", script("print(g.getdir('temp'))"))
    assert not os.path.exists(done.stdout.strip())


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_script_as_windows_saves_it(tmp_path, encoding):
    text = "# Größe\r\nif __name__ == 'builtins':\r\n    raise ValueError('café')\r\n"
    (tmp_path / "a.py").write_bytes(text.encode(encoding))
    assert "line 3, in <module>\n    raise ValueError('café')\nValueError: café" in failed("a.py")


def test_a_rule_that_a_script_writes_is_saved_with_its_pattern(script):
    text = """
        with open(g.getdir("rules") + "Age.rule", "w") as file:
            file.write("@RULE Age\\n@TABLE\\nn_states:3\\nneighborhood:vonNeumann\\n")
            file.write("symmetries:none\\n1,0,0,0,0,2\\n")
        g.setrule("Age")
        g.setcell(4, -1, 1)
    """
    life("script", script(text), "-o", "a.rle")
    assert conwaylab.load("a.rle").step()[4, -1] == 2
