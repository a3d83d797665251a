"""The file of `life run --checkpoint`, from which a run can be resumed.

It is an ordinary macrocell pattern file. Its last comment, the *run id*, has a hash of the run's
starting cells, rule, board and generation, so that one run never resumes or overwrites another's.
"""

import hashlib
from dataclasses import replace
from typing import Any

from conwaylab.cli.console import print_message
from conwaylab.cli.opening import open_world
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.b0_emulation import with_golly_cells
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RuleTableNotFound, quoted
from conwaylab.core.pattern import with_mapped_states
from conwaylab.core.rule import TableName
from conwaylab.files.checkpoints import has_checkpoint
from conwaylab.rules.registry import split_board
from conwaylab.world.saving import save_document
from conwaylab.world.world import World, simulation_of, world_of


def open_start(source: SourceFlags, path: str | None, engine_options: dict[str, Any]) -> World:
    """Open the world that the run starts from.

    If the rule's file has gone since the run began, use the table in the checkpoint at `path`.
    """
    try:
        return open_world(source, **engine_options)
    except RuleTableNotFound:
        if not (path and has_checkpoint(path)):
            raise
        rule = _read(path).rule
        if not rule.definition or source.source == "-":  # Standard input cannot be read again.
            raise
    _, board = split_board(source.rule or "")
    return open_world(source._replace(rule=TableName.of(rule, board)), **engine_options)


def _read(path: str) -> Document:
    from conwaylab.formats import read_file  # A run that reads no file never needs this package.

    return read_file(path)


def _run_id(source: SourceFlags, start: Document, version: int) -> str:
    """Return the comment that identifies a run. Users' files hold it, so it must not change."""
    # An unseeded random start differs every time, so it is identified by its flags.
    is_unseeded = source.random is not None and source.seed is None
    cells = f"{source.random} {source.region}" if is_unseeded else hash(start.pattern)
    identity = f"{cells} {start.rule.full_name} {start.board} {start.generation}"
    if version > 2 and not is_unseeded:
        identity += f" {_hashes_of_states(start)}"
    if version > 1:
        identity += f" version {version}"
    return f"Checkpoint of run {hashlib.sha256(identity.encode()).hexdigest()[:16]}"


def _hashes_of_states(document: Document) -> list[int]:
    """Return a hash for each binary digit of the states, since a Pattern's own ignores them."""
    states = range(document.rule.states)
    if len(states) == 2:
        return []
    digits = ([state >> bit & 1 for state in states] for bit in range(states[-1].bit_length()))
    return [hash(with_mapped_states(document.pattern, each)) for each in digits]


class RunCheckpoint:
    """A RunCheckpoint reads and writes the checkpoint of the run that begins at `start`."""

    def __init__(self, path: str, source: SourceFlags, start: World) -> None:
        self._path = path
        self._source = source
        self._start = start
        self._run_id = _run_id(source, simulation_of(start).document(), version=3)

    def _is_this_run(self, run_id: str) -> bool:
        """Return whether a saved run id is this run's, in any version of the format."""
        start = simulation_of(self._start).document()
        if run_id in (self._run_id, _run_id(self._source, start, version=2)):
            return True
        from conwaylab.rules.markings.rule import without_inert_markings

        # Version 1 usually hashed the start without its markings, and under a B0 rule hashed the
        # complemented cells that Golly would store.
        forms = [start, without_inert_markings(start)]
        forms += [with_golly_cells(form) for form in forms]
        return any(run_id == _run_id(self._source, form, version=1) for form in forms)

    def resume(self, goal: int, engine_options: dict[str, Any]) -> World:
        """Return the saved world, or the start if there is none. `goal` is the last generation."""
        if not has_checkpoint(self._path):
            return self._start
        saved = _read(self._path)
        name = quoted(self._path, 200)
        if not (saved.comments and self._is_this_run(saved.comments[-1])):
            raise LifeError(f"{name} is not a checkpoint of this run: remove it, or name another")
        if saved.generation > goal:
            raise LifeError(f"{name} is already at generation {saved.generation}, past {goal}")
        print_message(f"Resuming from generation {saved.generation}.")
        return world_of(replace(saved, comments=saved.comments[:-1]), **engine_options)

    def with_run_id(self, world: World) -> Document:
        """Return the world's document, with the run id as its last comment."""
        document = simulation_of(world).document()
        return replace(document, comments=(*document.comments, self._run_id))

    def save(self, world: World) -> None:
        save_document(self.with_run_id(world), self._path, "mc")
