"""From a name or a path to a rule."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from conwaylab.core import limits
from conwaylab.core.errors import error_context
from conwaylab.files.size_errors import input_too_large
from conwaylab.files.text import clean_text
from conwaylab.rules.files import built_in
from conwaylab.rules.files.rule import RuleTable, built_in_rule, parse_rule_table, program_of
from conwaylab.rules.files.search_path import RuleFileText, SearchPathEntry
from conwaylab.rules.files.sections import Sections, split_sections
from conwaylab.rules.names import name_key

# No name can be a path, need quoting in a header, or start a formula in a spreadsheet.
_NAME = re.compile(r"\w(?:[-+.'()&=,\w]{0,238}[-+()\w])?")
_LOOKS = "@NAMES", "@COLORS"


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def _built_in(name: str) -> RuleFileText | None:
    for known in built_in.NAMES:
        if name_key(known) == name_key(name):
            return RuleFileText(known, "the built-in rule", built_in_rule(known).text.encode())
    return None


BUILT_IN = SearchPathEntry("among the built-in rules", _built_in)


def find_rule(name: str, shelves: Sequence[SearchPathEntry], is_needed: bool) -> RuleTable | None:
    """The first file with a table or a tree. As in Golly, one before it that has only names or
    colours lends those, and `Foo-shared.rule` fills in for `Foo-1.rule`.

    If the rule `is_needed`, to find only such lenders is an error.
    """
    sources: list[RuleFileText] = []
    for shelf in shelves:
        if (is_name(name) or shelf is BUILT_IN) and (source := shelf.find(name)):
            sources.append(source)
            if program_of(_sections(source)):
                break
    if not sources or not (program_of(own := _sections(sources[-1])) or is_needed):
        return None
    # A pattern's own table is whole, and must be the same on every computer.
    is_shared = "-" in name and sources[-1].title and not all(each in own for each in _LOOKS)
    shared = f"{name.rpartition('-')[0]}-shared"
    lenders = [shelf.find(shared) for shelf in shelves if is_shared and is_name(shared)]
    return _rule(sources[-1].name, sources[-1], (*sources, *filter(None, lenders)))


def rule_in(source: RuleFileText, is_taken: Callable[[str], bool]) -> RuleTable:
    """Under the name that it gives itself, if that can stand in a pattern's header."""
    heading = _sections(source).get("@RULE", [(0, "")])[0][1].split()
    name = re.sub(r"[^-\w]+", "_", source.name).strip("-")[:200] or "Rule"
    name = heading[1] if heading[1:] and is_name(heading[1]) else name
    return _rule(f"{name}-table" if is_taken(name) else name, source, (source,))


@lru_cache(maxsize=16)
def _sections(source: RuleFileText) -> Sections:
    with error_context(source.title, file=source.file):
        if len(source.data.lstrip()) > limits.RULE_FILE_BYTES:
            raise input_too_large("the rule", limits.RULE_FILE_BYTES)
        return split_sections(clean_text(source.data))


@lru_cache(maxsize=16)
def _rule(name: str, source: RuleFileText, lenders: tuple[RuleFileText, ...]) -> RuleTable:
    sections = dict(_sections(source))
    for lender in reversed(lenders):
        sections |= {each: lines for each, lines in _sections(lender).items() if each in _LOOKS}
    with error_context(source.title or f"@RULE {name}", file=source.file):
        return parse_rule_table(name, sections)
