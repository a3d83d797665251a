"""Puts together the HTML file of a standalone page.

Users' text stays text. The title and the comments are escaped as HTML, the settings are JSON with
no `<` in it, and the cells are base64. Besides that, the content security policy allows only the
page's own scripts and styles, by their hashes, and no request of any kind.
"""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template

from conwaylab.core.bitmap import Rect
from conwaylab.core.comments import Comment
from conwaylab.core.document import Document
from conwaylab.formats import write
from conwaylab.formats.prose.comments import NAME_PREFIXES, without_control_characters
from conwaylab.formats.prose.viewer_script import without_script
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.names import common_name
from conwaylab.standalone.limits import require_playable_cells, require_playable_rule
from conwaylab.standalone.settings import pack, page_settings

_MAX_TITLE_CHARACTERS = 50  # A longer first comment is not taken for a title.


def page_bytes(document: Document, window: Rect | None = None) -> bytes:
    """Return a page that plays the document, and opens with a view of `window` if there is one.

    The file is ASCII, so it survives any encoding. Raise a LifeError if a page cannot play it.
    """
    require_playable_rule(document.rule, document.board)
    require_playable_cells(document)
    rle, _ = write(document, "rle")  # Its notices are about Golly, which does not read pages.
    settings = page_settings(document, window)
    title, comments = _split_title(without_script(document.comments))
    style, loader, program = map(
        _read_part, ("page.bundle.css", "loader.bundle.js", "page.bundle.js")
    )
    policy = (
        f"default-src 'none'; script-src {_hash(loader)} {_hash(program)} 'wasm-unsafe-eval'; "
        f"style-src {_hash(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    text = Template(_read_part("page.html")).substitute(
        policy=policy,
        title=_as_html([title or _default_title(document)]),
        comments=_as_html(comments),
        style=pack(style.encode()),
        loader=loader,
        program=pack(program.encode()),
        settings=json.dumps(settings, separators=(",", ":")).replace("<", r"\u003c"),
        rle=pack(rle),
    )
    return text.encode("ascii", errors="xmlcharrefreplace")


def _read_part(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _hash(source: str) -> str:
    """Return the term by which a content security policy allows this script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _as_html(comments: Sequence[str]) -> str:
    lines = (line for comment in comments for line in comment.splitlines() or [""])
    return html.escape("\n".join(map(without_control_characters, lines)).strip())


def _split_title(comments: list[str]) -> tuple[str, list[str]]:
    """Return the pattern's name, or else a short first comment, or "". Also return the rest."""
    for number, comment in enumerate(comments):
        if isinstance(comment, Comment) and comment.prefix.startswith(NAME_PREFIXES):
            return comment, comments[:number] + comments[number + 1 :]
    if comments and len(comments[0]) <= _MAX_TITLE_CHARACTERS:
        return comments[0].strip(), comments[1:]
    return "", comments


def _default_title(document: Document) -> str:
    if document.rule.unmarked == LIFE:
        return "Conway's Game of Life"
    return common_name(document.rule.name) or "A cellular automaton"
