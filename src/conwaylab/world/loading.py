"""Worlds from files and text."""

import warnings
from typing import Any

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeWarning
from conwaylab.core.rule import Rule
from conwaylab.formats import read, read_file
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.system.files import StrPath
from conwaylab.world import settings
from conwaylab.world.settings import Pair
from conwaylab.world.world import World, world_of


def load(
    path: StrPath,
    *,
    rule: str | Rule | None = None,
    size: Pair | None = None,
    edges: str | None = None,
    **options: Any,
) -> World:
    """The world in a file of any format that we read, compressed or not.

    `rule`, `size` and `edges` replace what the file says, and `options` are World's `engine`,
    `threads` and `memory`.
    """
    document = read_file(path, None if rule is None else parse_rule_and_board(rule)[0])
    return _opened(document, rule, size, edges, options)


def loads(
    text: str | bytes,
    *,
    rule: str | Rule | None = None,
    size: Pair | None = None,
    edges: str | None = None,
    **options: Any,
) -> World:
    """As `load`, from a file's contents."""
    document = read(text, None if rule is None else parse_rule_and_board(rule)[0])
    return _opened(document, rule, size, edges, options)


def _opened(
    document: Document, rule: str | Rule | None, size: Pair | None, edges: str | None, options: Any
) -> World:
    for notice in document.notices:
        warnings.warn(notice, LifeWarning, stacklevel=3)
    changed = settings.with_settings(document, rule, size, edges)
    return world_of(settings.refitted(document, changed), **options)
