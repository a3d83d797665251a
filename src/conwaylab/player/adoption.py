"""Giving a World another rule and board while it stays the same object."""

from conwaylab.core.document import Document
from conwaylab.world.world import World, rewind, setup_of, world_of


def adopt(world: World, document: Document) -> None:
    """Make the world what the document says, or refuse and leave it as it was."""
    setup = setup_of(world)
    with world._lock:
        if (setup.rule, setup.board) == (document.rule, document.board):
            rewind(world, document.pattern, document.generation)
        else:
            choice = world._stepper.choice
            engine = "auto" if document.board and choice != "grid" else choice
            other = world_of(document, engine=engine, threads=setup.threads, memory=setup.memory)
            world._edits.clear()
            world._stepper = other._stepper
        world.comments = list(document.comments)
