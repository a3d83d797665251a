"""What a SOURCE is: a file, a soup's id, a built-in name, an apgcode or a pattern's text."""

import os
import sys
import warnings
from dataclasses import replace

from conwaylab import formats
from conwaylab.catalog import lookup
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, LifeWarning, quoted
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.soup import SOUP_PREFIX, soup_pattern
from conwaylab.formats.apgcode import is_apgcode
from conwaylab.rules.life_like import LIFE


def resolve(
    source: str,
    rule: Rule | None = None,
    *,
    files: bool = False,
    streams: bool = False,
    text: bool = True,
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
        return formats.read_stream(sys.stdin.buffer, rule)
    if files and (os.path.isfile(source) or (streams and _is_stream(source))):
        return formats.read_file(source, rule)
    if source.startswith(SOUP_PREFIX):
        return Document(soup_pattern(source.removeprefix(SOUP_PREFIX)), rule or LIFE)
    if entry := lookup.named(source):
        return replace(entry.document, rule=rule) if rule else entry.document
    if is_apgcode(source):
        return formats.read(source, rule)
    if text:
        try:
            return formats.read(source, rule)
        except LifeError:
            if not lookup.is_like_a_name(source):
                raise
        raise LifeError(f"unknown pattern {quoted(source.strip())}: {_advice(source)}")
    if files and (os.path.isdir(source) or any(mark in source for mark in "./\\")):
        return formats.read_file(source, rule)  # which says why it cannot
    raise LifeError(f"no file or built-in pattern is called {quoted(source)}: {_advice(source)}")


def _is_stream(path: str) -> bool:
    return os.path.exists(path) and not os.path.isdir(path)


def _advice(misspelt: str) -> str:
    near = lookup.suggestion(misspelt)
    return f"did you mean '{near}'?" if near else "`life patterns` lists the names"


def pattern(source: str) -> Pattern:
    """The cells of a built-in name (`glider`), an apgcode (`xq4_153`) or pasted text."""
    found = resolve(source)
    for notice in found.notices:
        warnings.warn(notice, LifeWarning, stacklevel=2)
    return found.pattern
