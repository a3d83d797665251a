"""Building a World from the SOURCE argument and its flags."""

from dataclasses import replace
from typing import Any

from conwaylab.cli.console import print_message
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.b0_emulation import with_true_cells
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import TRANSFORMS, Pattern
from conwaylab.core.validation.numbers import parse_count, parse_pair
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.world import settings
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, world_of


def open_world(flags: SourceFlags, may_be_blank: bool = False, **engine_options: Any) -> World:
    """Return the world that the flags describe, and print any notices about it.

    Flags that give neither cells nor a board are an error, unless the world `may_be_blank`.
    """
    document = _read_source(flags) if flags.random is None else _random_start(flags, engine_options)
    if not (flags.has_cells or document.board or may_be_blank):
        raise LifeError("give a SOURCE (a file, a name like glider, or -), --random or --size")
    if flags.at:
        document = replace(document, pattern=shift_to(document.pattern, *flags.at))
    world = world_of(document, **engine_options)
    for notice in document.notices:
        print_message(notice)
    return world


def _read_source(flags: SourceFlags) -> Document:
    """Return SOURCE under the flags' rule and board, or an empty board if there is no SOURCE."""
    if flags.region is not None or flags.seed is not None:
        raise LifeError("--region and --seed can be used only with --random")
    rule = None if flags.rule is None else parse_rule_and_board(flags.rule)[0]
    document = Document(Pattern(), LIFE)
    if flags.source is not None:
        from conwaylab.catalog.sources import resolve_source
        from conwaylab.formats import Hints

        hints = Hints(flags.pairs, flags.cell_size, flags.marks)
        document = resolve_source(
            flags.source, rule, files=True, streams=True, text=False, hints=hints
        )
    if flags.transform is not None:
        document = _transformed(document, flags.transform)
    changed = settings.with_settings(document, flags.rule, flags.size, flags.edges)
    return settings.recentre_on_new_board(document, changed)


def _random_start(flags: SourceFlags, engine_options: dict[str, Any]) -> Document:
    """Return the random cells that --random asks for, which fill --region or else the board."""
    if flags.source is not None:
        raise LifeError("give either a SOURCE or --random, not both")
    # On the open plane, --size gives the area of the random cells and makes no board.
    area = flags.size
    size = None if flags.edges == "open" else area
    document = settings.with_settings(Document(Pattern(), LIFE), flags.rule, size, flags.edges)
    if flags.region is not None:
        area = parse_pair(flags.region, "--region", "16x16", minimum=1)
    elif document.board and document.board.is_finite:
        area = document.board.width, document.board.height
    if not area:
        raise LifeError("--random needs an area: add --size WxH for a board, or --region WxH")
    seed = settings.random_seed() if flags.seed is None else parse_count(flags.seed, "--seed")
    soup = settings.centred_soup(area, flags.random, seed, document.board)
    pattern = Simulation(with_true_cells(document), **engine_options).random_cells(soup)
    if flags.transform is not None:
        pattern = pattern.transform(flags.transform)
    comments = (settings.random_comment(flags.random, seed),)
    notices = () if flags.seed else (f"Random seed {seed}: add --seed {seed} to repeat it.",)
    return replace(document, pattern=pattern, comments=comments, notices=notices)


def _transformed(document: Document, name: str) -> Document:
    """Return the document rotated or reflected by the transform of this name.

    If its file listed every cell of the board, the board is transformed too. Otherwise the cells
    are transformed in place, and centred if they would then stick out of the board.
    """
    pattern = document.pattern.transform(name)
    board = document.board
    if board and document.is_grid:
        transpose, flip_x, flip_y = TRANSFORMS[name]
        x, y, width, height = document.pattern.bounds or Rect(0, 0, 0, 0)
        if transpose:
            x, y, width, height = y, x, height, width
            board = Board(board.edges, board.height, board.width)
        left = board.width - x - width if flip_x else x
        top = board.height - y - height if flip_y else y
        pattern = shift_to(pattern, left, top)
    elif board and pattern.bounds and not board.contains_area(pattern.bounds):
        pattern = settings.centred(pattern, board)
    return replace(document, pattern=pattern, board=board)
