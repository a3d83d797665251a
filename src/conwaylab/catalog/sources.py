"""Working out which pattern a user's string refers to.

Such a string is a *source*. It may be a file's path, a soup's id, a built-in name, an apgcode (such
as `xq4_153`, perhaps with its rule or as Catagolue's address), the name of a file in the user's
collections, or a pattern's own text. These are tried in that order.
"""

import os
import re
import sys

from conwaylab import formats
from conwaylab.catalog import lookup
from conwaylab.catalog.soups import soup_from_id
from conwaylab.core.b0_emulation import with_rule
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import Wording
from conwaylab.core.rule import Rule
from conwaylab.formats.apgcode import is_reference
from conwaylab.formats.header import NO_HINTS, Hints
from conwaylab.rules.life_like import LIFE

# A path is one line with a slash or a suffix in it, which does not end in `!` as an RLE does.
_LOOKS_LIKE_PATH = re.compile(r"(?=.*(?:[/\\]|\.[A-Za-z]{2}))[^\n]{0,4000}[^\n!]")


def resolve_source(
    source: str,
    rule: Rule | None = None,
    *,
    files: bool = False,
    streams: bool = False,
    text: bool = True,
    hints: Hints = NO_HINTS,
) -> Document:
    """Return the document that a source refers to, with `rule` in place of its own.

    Names, apgcodes and soups' ids are always accepted. `files` allows a path, and `text` allows a
    pattern's own text. `streams` allows `-` for standard input, pipes and devices, all of which can
    keep the caller waiting.
    """
    if not isinstance(source, str):
        raise LifeError(f"a pattern is given as a name, an apgcode or text, not {quoted(source)}")
    if streams and source == "-":
        if not sys.stdin:
            raise LifeError("there is no standard input to read")
        return formats.read_stream(sys.stdin.buffer, rule, hints)
    if files and (os.path.isfile(source) or (streams and _can_be_opened(source))):
        return formats.read_file(source, rule, hints)
    if (soup := soup_from_id(source)) is not None:
        return with_rule(Document(soup, LIFE, has_own_rule=False), rule or LIFE)
    if entry := lookup.built_in_entry(source):
        return with_rule(entry.document, rule) if rule else entry.document
    if is_reference(source):
        return formats.read(source, rule, hints)
    if file := lookup.collection_entry(source):
        return formats.read_file(file.path, rule, hints)
    if text and not (files and _LOOKS_LIKE_PATH.fullmatch(source)):
        try:
            return formats.read(source, rule, hints)
        except LifeError:
            # If the text could be a misspelt name, the errors below are more helpful.
            if not lookup.looks_like_name(source):
                raise
    if not files:
        raise _unknown_name(f"unknown pattern {quoted(source.strip())}", source)
    if _can_be_opened(source):
        raise LifeError(f"cannot read {quoted(source, 200)} here: it is a pipe or a device")
    if os.path.isdir(source) or any(mark in source for mark in "./\\"):
        # This finds a member of a zip, or else says why the path cannot be read.
        return formats.read_file(source, rule, hints)
    raise _unknown_name(f"no file or named pattern is called {quoted(source)}", source)


def _can_be_opened(path: str) -> bool:
    """Return whether the path is a file, a pipe or a device."""
    return os.path.exists(path) and not os.path.isdir(path)


def _unknown_name(cause: str, name: str) -> LifeError:
    """Return an error that suggests a similar name, or else says where the names are listed."""
    if similar := lookup.suggest_name(name):
        return LifeError(f"{cause}: did you mean '{similar}'?")
    places = "patterns()", "`life patterns`", "the Library"  # for Python, the command and the page
    return LifeError(Wording(*(f"{cause}: {place} lists the names" for place in places)))
