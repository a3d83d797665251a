"""The functions for files and folders. A relative path starts from the script's own folder."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from conwaylab import formats
from conwaylab.core.b0_emulation import with_golly_cells
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import text_for
from conwaylab.core.operations.patterns import shift_to
from conwaylab.files.access import atomic_write, cannot_read, file_name
from conwaylab.files.names import is_rule_file
from conwaylab.formats.prose.comments import rle_comment_lines
from conwaylab.formats.writing import gzip_compress
from conwaylab.scripting.algorithms import HASHLIFE, algorithm_for
from conwaylab.scripting.cell_lists import CellList
from conwaylab.scripting.commands.arguments import as_choice, as_string
from conwaylab.scripting.commands.options import option_value
from conwaylab.scripting.commands.rule_changes import use_rule
from conwaylab.scripting.folders import Folders
from conwaylab.scripting.host import Dialog
from conwaylab.scripting.pasting import put_cells
from conwaylab.scripting.views import fitted_view
from conwaylab.scripting.workspace import Workspace

_SAVED_FORMATS = "rle", "rle.gz", "mc", "mc.gz"
_READING_SUFFIXES = ".htm", ".html", ".txt", ".doc"
_ALL_FILES = "All files (*)|*"


class FilingCommands:
    """FilingCommands has the functions that Golly's help lists under filing."""

    def __init__(
        self, workspace: Workspace, folders: Folders, run_script: Callable[[Path], None]
    ) -> None:
        self._workspace = workspace
        self._folders = folders
        self._run_script = run_script

    def open(self, filename: str, remember: bool = False) -> None:
        """Open a pattern in the current layer, change to a rule file's rule, or run a script."""
        path = Path(file_name(filename)).absolute()
        suffix = path.suffix.lower()
        if suffix == ".py":
            self._run_script(path)
        elif suffix == ".lua":
            raise LifeError(f"{quoted(filename, 200)} is in Lua, and only Python scripts can run")
        elif suffix in _READING_SUFFIXES or "readme" in path.name.lower():
            self.help(str(path))
        elif is_rule_file(path.name):
            use_rule(self._workspace, self._read(path).rule, None)
        else:
            self._open_pattern(path)

    def help(self, filename: str) -> None:
        """Tell the user where a file is, which Golly would show in a window."""
        if not os.path.exists(path := os.path.abspath(file_name(filename))):
            raise cannot_read(path, FileNotFoundError())
        self._workspace.host.show_status(f"The script wants you to read {path}")

    def _open_pattern(self, path: Path) -> None:
        workspace, contents = self._workspace, self._workspace.contents
        document = self._read(path)
        workspace.remember_rule(workspace.universe.rule)
        workspace.universe.load(document)
        # Golly's QuickLife cannot read macrocell files.
        is_macrocell = ".mc" in (suffix.lower() for suffix in path.suffixes)
        preferred = HASHLIFE if is_macrocell else contents.algorithm
        contents.algorithm = algorithm_for(workspace.universe.rule, preferred)
        contents.forget_pattern()
        contents.path, contents.comments = str(path), document.comments
        workspace.layer.name, workspace.layer.cursor = path.name, "Zoom In"
        workspace.layer.view = fitted_view(workspace.layer.view, workspace.universe.bounds)

    def _read(self, path: Path | str) -> Document:
        """Read a pattern file as Golly does, for which a grid of cells is not a board."""
        document = formats.read_file(path, hints=self._workspace.hints)
        for notice in document.notices:
            self._workspace.host.show_error(text_for("python", notice))
        if document.is_grid:
            return replace(document, rule=document.rule.complemented, board=None)
        return with_golly_cells(document)

    def load(self, filename: str) -> list[int]:
        """Return the cell list of a pattern file, with the corner of its bounds at (0, 0)."""
        document = self._read(filename)
        cells = shift_to(document.pattern, 0, 0)
        return CellList.of_pattern(cells, document.rule.states > 2).to_list()

    def save(self, filename: str, format: str, remember: bool = False) -> None:
        """Save the current layer as "rle", "rle.gz", "mc" or "mc.gz", whatever the suffix."""
        workspace, contents = self._workspace, self._workspace.contents
        path = os.path.abspath(file_name(filename))
        # As in Golly, comments are kept only in the file that they came from.
        comments = contents.comments if path == contents.path else ()
        document = replace(workspace.universe.document(), comments=comments)
        self._write(document, path, as_choice(format, "format", _SAVED_FORMATS))
        contents.path, workspace.layer.name = path, os.path.basename(path)

    def store(self, cell_list: Sequence[int], filename: str, description: object = None) -> None:
        """Save a cell list as RLE under the current rule. Golly too ignores a description."""
        scratch = self._workspace.scratch_universe()
        put_cells(scratch, CellList.of_list(cell_list), "copy")
        generation = self._workspace.universe.generation
        self._write(replace(scratch.document(), generation=generation), filename, "rle")

    def _write(self, document: Document, path: str, format: str) -> None:
        plain_format = format.removesuffix(".gz")
        has_position = document.board or option_value(self._workspace, "savexrle")
        if plain_format == "rle" and not has_position:
            document = replace(document, pattern=shift_to(document.pattern, 0, 0), generation=0)
        data, _ = formats.write(document, plain_format)
        if plain_format == "rle" and has_position and not data.startswith(b"#CXRLE"):
            data = b"#CXRLE Pos=0,0\n" + data  # Scripts that read the file back skip this line.
        with atomic_write(path) as file:
            file.write(data if format == plain_format else gzip_compress(data))

    def getinfo(self) -> str:
        """Return the comments of the file that was last opened, as lines of an RLE file."""
        above, below = rle_comment_lines(self._workspace.contents.comments)
        return "".join(f"{line}\n" for line in above + below)

    def getpath(self) -> str:
        """Return the path of the file that was last opened or saved, or "" for a new pattern."""
        return self._workspace.contents.path

    def opendialog(
        self, title: str = "Choose a file", filetypes: str = _ALL_FILES,
        initialdir: str = "", initialfname: str = "", mustexist: bool = True,
    ) -> str:  # fmt: skip
        """Ask for a file, or for a folder if `filetypes` is "dir". Return "" on a cancel."""
        if filetypes == "dir":
            folder = self._workspace.ask(Dialog("folder", title, os.path.abspath(initialdir)))
            return os.path.join(folder, "") if folder else ""
        default = _default_path(initialdir, initialfname)
        if mustexist:
            default = default if os.path.isfile(default) else ""
        dialog = Dialog("open", as_string(title), default, may_be_missing=not mustexist)
        return self._workspace.ask(dialog) or ""

    def savedialog(
        self, title: str = "Choose a save location and filename", filetypes: str = _ALL_FILES,
        initialdir: str = "", initialfname: str = "", suppressprompt: bool = False,
    ) -> str:  # fmt: skip
        """Ask where to save a file. Return "" if the user cancels."""
        default = _default_path(initialdir, initialfname)
        if default and not suppressprompt:
            default = _unused_path(default)  # A default must not overwrite anything unasked.
        suffix = match[1] if (match := re.search(r"\|\*(\.\w+)", filetypes)) else ""
        return self._workspace.ask(Dialog("save", as_string(title), default, suffix=suffix)) or ""

    def getdir(self, dirname: str) -> str:
        """Return the path of the "app", "data", "temp", "rules", "files" or "download" folder."""
        return self._folders.path_of(as_string(dirname))

    def setdir(self, dirname: str, dirpath: str) -> None:
        """Choose the "rules", "files" or "download" folder, until the script ends."""
        self._folders.move(as_string(dirname), file_name(dirpath))

    # Golly's help no longer lists these two, but Golly still has them.

    def appdir(self) -> str:
        """Return `getdir("app")`."""
        return self.getdir("app")

    def datadir(self) -> str:
        """Return `getdir("data")`."""
        return self.getdir("data")


def _default_path(folder: str, name: str) -> str:
    return os.path.abspath(os.path.join(folder, name)) if name else ""


def _unused_path(path: str) -> str:
    """Return the path, with a number added to its name if there is a file there already."""
    stem, suffix = os.path.splitext(path)
    candidates = chain([path], (f"{stem}-{number}{suffix}" for number in count(2)))
    return next(each for each in candidates if not os.path.lexists(each))
