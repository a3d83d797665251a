"""The checkpoint that `life search` keeps in the data folder when the user names none."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from conwaylab.cli.console import say
from conwaylab.core.errors import LifeError
from conwaylab.files.access import require_writable
from conwaylab.files.checkpoints import CheckpointInUse, holding_checkpoint
from conwaylab.system.folders import data_folder


@contextmanager
def own_checkpoint(command: str) -> Iterator[str | None]:
    """Hold a file that the same command will find again, or yield None if there is no folder.

    The same command may be running several times at once, and each run gets a file of its own. A
    file that an earlier run has left is taken before a new one.
    """
    stem = f"search-{hashlib.sha256(command.encode(errors='replace')).hexdigest()[:16]}"
    try:
        (folder := data_folder()).mkdir(parents=True, exist_ok=True)
        require_writable(folder / f"{stem}.json")
    except (OSError, LifeError):
        say("There is no folder for a checkpoint, so name a file with --checkpoint to keep one.")
        yield None
        return
    _move_old_checkpoints(folder)
    left_over = sorted(folder.glob(f"{stem}*.json"))
    numbered = (folder / f"{stem}-{number}.json" for number in count(2))
    with ExitStack() as stack:
        for path in chain(left_over, [folder / f"{stem}.json"], numbered):
            with suppress(CheckpointInUse):
                stack.enter_context(holding_checkpoint(path))
                break
        yield str(path)


def _move_old_checkpoints(folder: Path) -> None:
    """On Windows, release 2f3eeb9 kept them in a second `conwaylab` inside the data folder."""
    with suppress(OSError):
        for path in (old_folder := folder / "conwaylab").glob("search-*.json"):
            is_taken = (folder / path.name).exists()
            path.rename(folder / (f"{path.stem}-old.json" if is_taken else path.name))
        old_folder.rmdir()
