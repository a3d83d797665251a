"""A script's dialogs as a page shows and answers them. No answer from a page is used as a path."""

import os
import re
import tempfile
from pathlib import Path

from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.access import atomic_write
from conwaylab.scripting.folders import golly_data_folder
from conwaylab.scripting.host import Dialog
from conwaylab.web.messages import Message, ReplyHeader
from conwaylab.world.emergency_save import dated_name

_SCRIPT_SUFFIXES = ".py", ".lua"  # `golly.open` would take such a file for code.


def with_place_to_save(dialog: Dialog) -> Dialog:
    """Return the dialog with a path of our own, if it asks where to save and suggests nowhere."""
    if dialog.kind != "save" or dialog.default:
        return dialog
    folder = golly_data_folder("download")
    folder.mkdir(parents=True, exist_ok=True)
    return dialog._replace(default=str(folder / f"{dated_name()}{dialog.suffix}"))


def dialog_fields(dialog: Dialog) -> ReplyHeader:
    """Return what a page needs to show a dialog. A path is only shown, for the user to accept."""
    has_path = dialog.kind in ("save", "folder")
    return {
        "kind": dialog.kind,
        "message": f"{dialog.message}\n{dialog.default}" if has_path else dialog.message,
        "text": dialog.default if dialog.kind == "text" else "",
        "buttons": dialog.buttons or (() if dialog.kind == "open" else ("OK",)),
        "canCancel": dialog.can_cancel,
    }


def answer_from(message: Message, dialog: Dialog, uploads: Path) -> str | None:
    """Return the answer that a message gives to a dialog, or None if it cancels the dialog."""
    if message.flag("cancels"):
        return None
    if dialog.kind == "text":
        return message.text("text")
    if dialog.kind == "choice":
        return dialog.buttons[message.integer("button", 0, len(dialog.buttons) - 1)]
    if dialog.kind == "open":
        return _save_upload(message.text("name"), message.data("data"), uploads)
    return dialog.default


def _save_upload(name: str, data: bytes, uploads: Path) -> str:
    """Save a file in a new folder among the uploads, under a harmless form of its name."""
    name = re.sub(r"[^-+.\w]", "_", name)[-60:].strip(".") or "file"
    if name.lower().endswith(_SCRIPT_SUFFIXES):
        raise LifeError(f"{quoted(name)} is a script, which a page may not send")
    path = os.path.join(tempfile.mkdtemp(dir=uploads), name)
    with atomic_write(path) as file:
        file.write(data)
    return path
