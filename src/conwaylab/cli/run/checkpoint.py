"""`life run --checkpoint`: a macrocell file whose last comment names the run that it belongs to."""

import hashlib
from dataclasses import replace
from itertools import chain
from typing import Any

from conwaylab.cli.console import say
from conwaylab.cli.opening import open_world
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.b0 import with_golly_cells
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RuleTableNotFound, quoted
from conwaylab.core.rule import TableName
from conwaylab.files.checkpoints import has_checkpoint
from conwaylab.rules.registry import split_board
from conwaylab.world.saving import save_document
from conwaylab.world.world import World, simulation_of, world_of


def open_start(source: SourceFlags, path: str | None, options: dict[str, Any]) -> World:
    """Open the world that the run starts from.

    If the rule's file has gone since the run began, use the table in the checkpoint at `path`.
    """
    try:
        return open_world(source, **options)
    except RuleTableNotFound:
        if not (path and has_checkpoint(path)):
            raise
        if not (rule := _read(path).rule).definition or source.source == "-":
            raise
    _, board = split_board(source.rule or "")
    return open_world(source._replace(rule=TableName.of(rule, board)), **options)


def _read(path: str) -> Document:
    from conwaylab.formats import read_file

    return read_file(path)


def _mark_of(source: SourceFlags, start: Document, version: int) -> str:
    """Return the comment that names a run."""
    # An unseeded random start differs every time, so it is known by its flags.
    is_unseeded = source.random is not None and source.seed is None
    cells = f"{source.random} {source.region}" if is_unseeded else hash(start.pattern)
    identity = f"{cells} {start.rule.full_name} {start.board} {start.generation}"
    if version > 1:
        identity += f" version {version}"
    return f"Checkpoint of run {hashlib.sha256(identity.encode()).hexdigest()[:16]}"


class RunCheckpoint:
    def __init__(self, path: str, source: SourceFlags, start: World) -> None:
        self._path, self._source, self._start = path, source, start
        self._mark = _mark_of(source, simulation_of(start).document(), version=2)

    def _is_ours(self, saved: Document) -> bool:
        """In version 1 a run started from Golly's cells under B0, and mostly without markings."""
        from conwaylab.rules.markings.rule import unmarked  # which a plain run need not wait for

        start = simulation_of(self._start).document()
        starts = [start, unmarked(start)]
        starts += [with_golly_cells(each) for each in starts]
        older = (_mark_of(self._source, each, version=1) for each in starts)
        return bool(saved.comments) and saved.comments[-1] in chain([self._mark], older)

    def resumed(self, goal: int, options: dict[str, Any]) -> World:
        """The saved world if there is one, or else the start."""
        if not has_checkpoint(self._path):
            return self._start
        saved, name = _read(self._path), quoted(self._path, 200)
        if not self._is_ours(saved):
            raise LifeError(f"{name} is not a checkpoint of this run: remove it, or name another")
        if saved.generation > goal:
            raise LifeError(f"{name} is already at generation {saved.generation}, past {goal}")
        say(f"Resuming from generation {saved.generation}.")
        return world_of(replace(saved, comments=saved.comments[:-1]), **options)

    def marked(self, world: World) -> Document:
        document = simulation_of(world).document()
        return replace(document, comments=(*document.comments, self._mark))

    def save(self, world: World) -> None:
        save_document(self.marked(world), self._path, "mc")
