"""From a SOURCE and its flags to a World."""

from dataclasses import replace
from typing import Any

from conwaylab.cli.console import say
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.b0 import with_true_cells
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


def open_world(flags: SourceFlags, **options: Any) -> World:
    size = None if flags.size is None else parse_pair(flags.size, "--size", "20x10", least=1)
    at = None if flags.at is None else parse_pair(flags.at, "--at", "25,2")
    is_random = flags.random is not None
    document = _from_random(flags, size, options) if is_random else _from_source(flags, size)
    if at:
        document = replace(document, pattern=shift_to(document.pattern, *at))
    world = world_of(document, **options)
    for notice in document.notices:
        say(notice)
    return world


def _from_source(flags: SourceFlags, size: tuple[int, int] | None) -> Document:
    if flags.region is not None or flags.seed is not None:
        raise LifeError("--region and --seed go with --random")
    rule = None if flags.rule is None else parse_rule_and_board(flags.rule)[0]
    document = Document(Pattern(), LIFE)
    if flags.source is not None:
        from conwaylab.catalog.sources import resolve
        from conwaylab.formats import Hints

        hints = Hints(flags.pairs, flags.cell_size, flags.marks)
        document = resolve(flags.source, rule, files=True, streams=True, text=False, hints=hints)
    document = _turned(document, flags.transform)
    changed = settings.with_settings(document, flags.rule, size, flags.edges)
    if flags.source is None and not changed.board:
        raise LifeError("give a SOURCE (a file, a name like glider, or -), --random or --size")
    return settings.refitted(document, changed)


def _from_random(
    flags: SourceFlags, size: tuple[int, int] | None, options: dict[str, Any]
) -> Document:
    if flags.source is not None:
        raise LifeError("give either a SOURCE or --random, not both")
    board_size = None if flags.edges == "open" else size
    document = settings.with_settings(
        Document(Pattern(), LIFE), flags.rule, board_size, flags.edges
    )
    if flags.region is not None:
        size = parse_pair(flags.region, "--region", "16x16", least=1)
    elif document.board and document.board.is_finite:
        size = document.board.width, document.board.height
    if not size:
        raise LifeError("--random needs an area: add --size WxH for a board, or --region WxH")
    seed = settings.random_seed() if flags.seed is None else parse_count(flags.seed, "--seed")
    soup = settings.centred_soup(size, flags.random, seed, document.board)
    pattern = Simulation(with_true_cells(document), **options).random_cells(soup)
    return replace(
        document,
        pattern=pattern if flags.transform is None else pattern.transform(flags.transform),
        comments=(settings.random_comment(flags.random, seed),),
        notices=(f"Random seed {seed}: add --seed {seed} to repeat it.",) * (flags.seed is None),
    )


def _turned(document: Document, name: str | None) -> Document:
    """A full grid turns with its board. Other cells turn in place, and are centred if need be."""
    if name is None:
        return document
    pattern, board = document.pattern.transform(name), document.board
    if board and document.is_grid:
        transpose, flip_x, flip_y = TRANSFORMS[name]
        x, y, width, height = document.pattern.bounds or Rect(0, 0, 0, 0)
        if transpose:
            x, y, width, height = y, x, height, width
            board = Board(board.edges, board.height, board.width)
        x, y = board.width - x - width if flip_x else x, board.height - y - height if flip_y else y
        pattern = shift_to(pattern, x, y)
    elif board and pattern.bounds and not board.holds(pattern.bounds):
        pattern = settings.centred(pattern, board)
    return replace(document, pattern=pattern, board=board)
