"""What we write reads back, here and in Golly."""

import gzip
import subprocess
import warnings
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conwaylab
from conwaylab import World, formats, load
from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.conversions import rectangle
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import Pattern
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_rule, parse_rule_and_board
from conwaylab.world.saving import save_document
from tests.support.commands import life
from tests.support.oracle import normalised, soup

GLIDER = Pattern([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
SPECS = ["B3/S23", "B36/S23:T91,70", "B2/S34H:K80*+1,71", "345/2/4", "/2/256:P90,0", "B2-a/S12"]


def random_cells(seed, states=2, shape=(23, 41), density=0.3):
    rng = np.random.default_rng(seed)
    return Pattern.from_numpy(rng.integers(1, states, shape) * (rng.random(shape) < density))


def round_trip(document, format):
    return formats.read(formats.write(document, format)[0])


@st.composite
def documents(draw, specs=SPECS):
    rule, board = parse_rule_and_board(draw(st.sampled_from(specs)))
    shape = draw(st.tuples(st.integers(1, 40), st.integers(1, 50)))
    density = draw(st.sampled_from([0.3, 0.01, 0.97, 0]))
    offset = st.integers(0, 30) if board else st.integers(-99, 99) | st.integers(-(10**30), 10**30)
    cells = random_cells(draw(st.integers(0, 999)), rule.states, shape, density)
    comment = st.sampled_from(["", "x = 1, y = 1", "  bo$o!", "#R B2/S", "é [code] `a`", "R 1/2"])
    comments = tuple(draw(st.lists(comment, max_size=3)))
    generation = draw(st.integers(0, 10**40))
    return Document(cells.shift(draw(offset), draw(offset)), rule, board, generation, comments)


@pytest.mark.parametrize("format", ["rle", "mc"])
@given(document=documents())
def test_rle_and_macrocell_keep_everything(format, document):
    assert round_trip(document, format) == document


@given(documents(SPECS[:3]))
def test_life_105_keeps_all_but_the_generation(document):
    assert round_trip(document, "life105") == replace(document, generation=0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("options", "version"),
    [
        ({}, "1.06"),
        ({"rule": "B36/S23"}, "1.05"),
        ({"size": (12, 7), "edges": "torus"}, "1.05"),
        ({"comments": ["A hook"]}, "1.05"),
    ],
)
def test_a_lif_file_has_the_version_that_loses_least(options, version, tmp_path):
    world = conwaylab.World([(3, 1), (4, 1), (4, 2)], **options)
    world.save(tmp_path / "a.lif")
    with open(tmp_path / "b.life", "w") as file:
        world.save(file)
    for path in tmp_path / "a.lif", tmp_path / "b.life":
        assert path.read_text().startswith(f"#Life {version}")
        assert conwaylab.dumps(conwaylab.load(path)) == conwaylab.dumps(world)


@given(documents(SPECS[:3]))
def test_life_106_keeps_positions(document):
    assert round_trip(document, "life106") == Document(document.pattern, LIFE)


@given(documents(SPECS[:3]))
def test_plaintext_keeps_shape_and_comments(document):
    comments = document.comments if any(document.comments) else ()
    expected = Document(shift_to(document.pattern, 0, 0), LIFE, comments=comments)
    # A comment that mentions a rule gives a notice.
    assert replace(round_trip(document, "cells"), notices=()) == expected


@pytest.mark.parametrize("format", ["matrix", "csv"])
@given(document=documents(SPECS[:3]))
def test_matrices_keep_the_board_or_the_bounds(format, document):
    back, board = round_trip(document, format), document.board
    size = (board.width, board.height) if board else (document.pattern.bounds or (0, 0, 1, 1))[2:]
    assert back.pattern == (document.pattern if board else shift_to(document.pattern, 0, 0))
    assert back.board == Board("dead", *size)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("states", "shape", "density"),
    [(2, (700, 900), 0.5), (2, (3, 400_000), 0.5), (2, (3000, 3000), 0.01), (90, (300, 700), 0.6)],
)
def test_rle_longer_than_a_chunk(states, shape, density):
    document = Document(random_cells(1, states, shape, density), parse_rule(f"23/3/{states}"))
    data, _ = formats.write(document, "rle")
    assert formats.read(data) == document
    assert all(len(line) <= 70 and line[-1] not in b"0123456789pqrs" for line in data.split()[12:])


def test_rle_text():
    document = Document(GLIDER.shift(-7, 12), LIFE, generation=5, comments=("two\nlines\x1b",))
    assert formats.write(document, "rle") == (
        b"#CXRLE Pos=-7,12 Gen=5\n#C two\n#C lines?\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
        [],
    )


@pytest.mark.parametrize("format", ["rle", "mc", "life105", "life106"])
def test_empty_space_costs_nothing(format):
    document = Document(GLIDER | GLIDER.transform("flip-x").shift(10**12, -(10**11)), LIFE)
    data, notices = formats.write(document, format)
    assert len(data) < 3000
    assert formats.read(data) == document
    assert any("Golly" in notice for notice in notices) == (format != "mc")


@pytest.mark.slow
@pytest.mark.parametrize("format", ["rle", "mc", "life105", "life106"])
def test_cells_that_have_gone_past_the_digit_limit_read_back(format, tmp_path):
    edge = 10**limits.NUMBER_DIGITS - 1
    world = World(GLIDER.shift(edge, -edge).shift(edge, -edge))
    with warnings.catch_warnings(action="ignore"):
        world.save(tmp_path / "far", format)
    back = load(tmp_path / "far")
    assert set(back.pattern) == {(x + 2 * edge, y - 2 * edge) for x, y in GLIDER}
    assert back.to_numpy().tolist() == GLIDER.to_numpy().tolist()
    assert back[2 * edge + 1, -2 * edge] == 1
    assert "5 cells alive" in life("run", tmp_path / "far", "-g", 0).stdout


def test_a_coordinate_that_could_not_be_read_is_not_written():
    farthest = formats.read(f"#Life 1.06\n{'9' * limits.COORDINATE_DIGITS} 0\n")
    with pytest.raises(LifeError, match="the limit is 1240 digits"):
        formats.write(replace(farthest, pattern=farthest.pattern.shift(1, 0)), "rle")
    with pytest.raises(LifeError, match=r"line 2: .*the limit is 1240 digits"):
        formats.read(f"#Life 1.06\n1{'0' * limits.COORDINATE_DIGITS} 0\n")


def test_a_file_past_the_size_limit_is_written_only_as_plain_macrocell(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    document = Document(random_cells(1, shape=(50, 70)), LIFE)
    for name, format in [*((f"a.{each}", each) for each in formats.FORMATS), ("a.gz", "mc")]:
        with (
            nullcontext() if name == "a.mc" else pytest.raises(LifeError, match=r"save it as \.mc")
        ):
            save_document(document, tmp_path / name, format)
    (written,) = tmp_path.iterdir()
    assert written.stat().st_size > 1000 and formats.read_file(written) == document


@pytest.mark.parametrize(
    "rule", ["B3/S23", "B03/S23", "B03/S238", "B02/S2H", "B02/S26H", "B01/S3V"]
)
@pytest.mark.parametrize("format", ["rle", "mc"])
def test_a_notice_says_when_golly_cannot_read_it(bgolly, rule, format, tmp_path):
    notices = save_document(Document(GLIDER, parse_rule(rule)), tmp_path / "a", format)
    statuses = [
        subprocess.run(
            [bgolly, "-m", "2", "-a", algorithm, tmp_path / "a"], capture_output=True
        ).returncode
        for algorithm in ("QuickLife", "HashLife")
    ]
    assert any("Golly cannot" in notice for notice in notices) == all(statuses)


def test_only_macrocell_holds_a_huge_pattern():
    document = Document(rectangle(Rect(-5, 3, 10**7, 10**6 + 1)), LIFE)
    assert round_trip(document, "mc") == document
    for format in set(formats.FORMATS) - {"mc"}:
        with pytest.raises(LifeError, match=r"window.*\.mc"):
            formats.write(document, format)


@pytest.mark.parametrize(
    ("format", "lost"),
    [
        ("rle", []),
        ("mc", []),
        ("life105", ["generation", "dying"]),
        ("life106", ["rule", "torus", "generation", "dying", "comments"]),
        ("cells", ["rule", "torus", "position", "generation", "dying"]),
        ("csv", ["rule", "torus", "generation", "dying", "comments"]),
    ],
)
def test_losses_are_reported(format, lost):
    cells = Pattern.from_numpy([[1, 2, 1], [1, 0, 0]]).shift(2, 1)
    document = Document(cells, *parse_rule_and_board("/2/3:T9,5"), 4, ("a remark",))
    data, notices = formats.write(document, format)
    assert all(word in notice for word, notice in zip(lost, notices, strict=True))
    if lost:
        assert normalised(set(formats.read(data).pattern)) == {(0, 0), (2, 0), (0, 1)}


def test_files_by_suffix(tmp_path):
    assert save_document(Document(GLIDER, LIFE), tmp_path / "a.Cells.GZ") == []
    assert gzip.decompress((tmp_path / "a.Cells.GZ").read_bytes()) == b"!\n.O.\n..O\nOOO\n"
    with pytest.raises(LifeError, match=r"a\.doc.*\.rle, \.cells"):
        save_document(Document(GLIDER, LIFE), tmp_path / "a.doc")
    with pytest.raises(LifeError, match="unknown format 'doc'"):
        formats.write(Document(GLIDER, LIFE), "doc")
    assert [path.name for path in tmp_path.iterdir()] == ["a.Cells.GZ"]


def through_golly(bgolly, path, rule, folder):
    """Return the document after Golly has opened the file and saved it again."""
    saved = folder / "golly.mc"
    algorithm = "Generations" if rule.states > 2 else "HashLife"
    command = [bgolly, "-q", "-q", "-m", "0", "-a", algorithm, "-o", saved, path]
    subprocess.run(command, check=True, capture_output=True)
    return formats.read_file(saved)


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("format", ["rle", "mc", "life105", "life106", "cells"])
def test_golly_reads_what_we_write(bgolly, tmp_path, spec, format):
    rule, board = parse_rule_and_board(spec)
    if format in ("life106", "cells"):
        rule, board = parse_rule("B3/S23"), None
    cells = Pattern(soup(spec, 37, 5) | soup(spec, 20, 6, at=(3, 25)))
    if format in ("rle", "mc"):
        cells = random_cells(5, rule.states)
    cells = shift_to(cells, 0, 0) if format == "cells" else cells.shift(3, 7)
    save_document(Document(cells, rule, board, 0, ("o" * 30_000,)), tmp_path / "ours", format)
    theirs = through_golly(bgolly, tmp_path / "ours", rule, tmp_path)
    assert (theirs.pattern, theirs.rule, theirs.board) == (cells, rule, board)


@pytest.mark.parametrize("size", ["x = 3, y = 2", "x = 4, y = 5", "x = 0, y = 0", "x = 99, y = 2"])
@pytest.mark.parametrize("board", ["T12,7", "P9,0"])
def test_placement_without_a_position_is_gollys(bgolly, tmp_path, size, board):
    (tmp_path / "a.rle").write_text(f"{size}, rule = B3/S23:{board}\n3o$o!\n")
    ours = formats.read_file(tmp_path / "a.rle")
    assert through_golly(bgolly, tmp_path / "a.rle", ours.rule, tmp_path).pattern == ours.pattern


@pytest.mark.parametrize("files", ["Generations/*.mcl", "Life*/**/*.lif", "Life/*/*agar*.rle"])
def test_gollys_own_files(bgolly, golly_patterns, tmp_path, files):
    paths = sorted(golly_patterns.glob(files))
    assert paths
    for path in paths:
        ours = formats.read_file(path)
        theirs = through_golly(bgolly, path, ours.rule, tmp_path)
        assert (ours.pattern, ours.rule, ours.board) == (theirs.pattern, theirs.rule, theirs.board)


@pytest.mark.parametrize("name", ["a.rle", "a.rle.gz", "a.mc", "a.mc.gz"])
def test_golly_finds_an_embedded_table_only_in_plain_rle(name, tmp_path):
    table = "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\n0100000001"
    document = formats.read(f"x = 3, y = 2, rule = Mine\nbo$3o!\n{table}")
    notices = save_document(document, tmp_path / name)
    assert formats.read_file(tmp_path / name) == document
    assert ["only from a plain .rle" in notice for notice in notices] == [True] * (name != "a.rle")
    assert not save_document(replace(document, rule=parse_rule("WireWorld")), tmp_path / name)
