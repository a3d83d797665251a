"""What a SOURCE is: a file, a soup's id, a name, an apgcode or a pattern's text."""

import os
import re
import sys

from conwaylab import formats
from conwaylab.catalog import lookup
from conwaylab.catalog.soups import soup_named
from conwaylab.core.b0 import with_rule
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import Wording
from conwaylab.core.rule import Rule
from conwaylab.formats.apgcode import is_apgcode
from conwaylab.formats.header import NO_HINTS, Hints
from conwaylab.rules.life_like import LIFE

_LIKE_A_PATH = re.compile(r"(?=.*(?:[/\\]|\.[A-Za-z]{2}))[^\n]{0,4000}[^\n!]")


def resolve(
    source: str,
    rule: Rule | None = None,
    *,
    files: bool = False,
    streams: bool = False,
    text: bool = True,
    hints: Hints = NO_HINTS,
) -> Document:
    """The world that a source names, with `rule` in place of its own.

    The caller says what else than a name or a code it may be. With `files`, a file of that name
    comes first. `streams` are `-`, pipes and devices, which can keep the caller waiting.
    """
    if not isinstance(source, str):
        raise LifeError(f"a pattern is given as a name, an apgcode or text, not {quoted(source)}")
    if streams and source == "-":
        if not sys.stdin:
            raise LifeError("there is no standard input to read")
        return formats.read_stream(sys.stdin.buffer, rule, hints)
    if files and (os.path.isfile(source) or (streams and _is_stream(source))):
        return formats.read_file(source, rule, hints)
    if (soup := soup_named(source)) is not None:
        return with_rule(Document(soup, LIFE, names_rule=False), rule or LIFE)
    if entry := lookup.named(source):
        return with_rule(entry.document, rule) if rule else entry.document
    if is_apgcode(source):
        return formats.read(source, rule)
    if filed := lookup.filed(source):
        return formats.read_file(filed.path, rule, hints)
    if text and not (files and _LIKE_A_PATH.fullmatch(source)):
        try:
            return formats.read(source, rule, hints)
        except LifeError:
            if not lookup.is_like_a_name(source):
                raise
    if not files:
        raise _unknown_name(f"unknown pattern {quoted(source.strip())}", source)
    if _is_stream(source):
        raise LifeError(f"cannot read {quoted(source, 200)} here: it is a pipe or a device")
    if os.path.isdir(source) or any(mark in source for mark in "./\\"):
        return formats.read_file(source, rule, hints)  # which finds it in a zip, or says why not
    raise _unknown_name(f"no file or named pattern is called {quoted(source)}", source)


def _is_stream(path: str) -> bool:
    return os.path.exists(path) and not os.path.isdir(path)


def _unknown_name(cause: str, name: str) -> LifeError:
    """Return an error that suggests a similar name, or else says where the names are listed."""
    if similar := lookup.suggestion(name):
        return LifeError(f"{cause}: did you mean '{similar}'?")
    return LifeError(
        Wording(
            python=f"{cause}: patterns() lists the names",
            command=f"{cause}: `life patterns` lists the names",
            page=f"{cause}: the Library lists the names",
        )
    )
