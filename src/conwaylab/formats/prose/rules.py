"""Finds rules in prose.

A line *states* a rule if that is what it is for. It only *mentions* one that is part of a sentence:

    B36/S23                        stated
    !Rule: HighLife                stated
    {"rule": "23/36", "cells": [   stated
    11, B36/S23, 2, 1, 9,          stated, as in a database of spaceships
    A replicator in B36/S23:       mentioned

What a line does depends on whether it is marked as a comment:

                 not a comment                           a comment
    stated       gives the rule, or must agree with it   gives the rule if nothing else has
    mentioned    gives the rule if nothing else has,     gives only a notice, if nothing has
                 with a notice                           given a rule
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import UserMessage, with_advice
from conwaylab.core.rule import Rule
from conwaylab.files.lines import parse_error
from conwaylab.formats.prose.comments import ProseLine
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.names import COMMON_NAMES, expand_common_name
from conwaylab.rules.registry import parse_notation

_COUNTS = r"[0-9][-0-9cekainyqjrtwz]*+"  # These are neighbour counts, perhaps with Hensel letters.
_BOARD = r"(?::[A-Za-z][0-9][-+*,0-9]*(?<!,))?"
# This matches the notations that nobody would write for any other reason.
_NOTATION = (
    rf"(?i:(?:G[0-9]++)?B{_COUNTS}(?:[/_]S|[ /,]{{0,3}}+S(?=[0-9]))|B/S(?=[0-9])"
    rf"|S(?:{_COUNTS})?/B(?=[0-9])|R[0-9]++B[0-9]++T(?=[0-9]))[-\w/]*+"
    r"|MAP[A-Za-z0-9+/]{22,}+=*+|R[0-9]++,C[0-9]++,[-\w,.@]*[\w@]"
)
# This matches survival/birth, as in `23/36`. Its counts go up, unlike those of most dates.
_ASCENDING = "0?1?2?3?4?5?6?7?8?"
_DIGITS = rf"(?=[/0-9]{{4}}){_ASCENDING}/{_ASCENDING}(?:/[0-9]{{1,2}})?[HV]?(?![\w/])"
_AFTER_THE_WORD_RULE = r"(?i:(?<=rule )|(?<=rule: )|(?<=rule is ))"
# Other names, such as Maze and Replicator, are also ordinary words or the names of patterns.
_NAMES = [name for name in COMMON_NAMES if re.fullmatch(r"\w+[Ll]ife|Day & Night", name)]
_MENTION = (
    rf"(?<![-\w/.])(?:{_NOTATION}|{_AFTER_THE_WORD_RULE}{_DIGITS}"
    rf"|(?:(?i:{'|'.join(_NAMES)})|LifeHistory|WireWorld)\b){_BOARD}"
)
# This matches a line of one rule that has no other sign of being one, or a line of a database,
# which has the rule after the population. It captures the rule in one of its groups.
_BARE_RULE = rf"((?:{_DIGITS}|W[0-9]{{1,3}}){_BOARD}):?|[0-9]++, ?({_DIGITS}),[-0-9, ]++"
_MAX_WORDS_IN_NAME = 4

_LABEL = r"(?i:rule(?:s|[ _]?string|[ _]?set|[ _]?name)?)"
# This matches a key and its value in JSON or in code, and captures the value in one of its groups.
_KEY_AND_VALUE = (
    rf"\b{_LABEL}(?:[\"']\s*+:|\s*+=|\s*+:(?=\s*+[\"']))\s*+"
    r"(?:\"([^\"]*+)\"|'([^']*+)'|(?!null|None)(\S++))"
)
# This matches a rule that is given in two parts, such as `Birth: 3` or `"survive": [2, 3]`.
_HALF_A_RULE = r"(?i)\b(?:birth|born|survive|survival)[\"']?\s*+[:=]\s*+[\[({\"']?[0-8](?!\d{3})"

# This matches the directives that give a rule in Xlife, Life 1.05 and MCell, and captures the rule.
_RULE_DIRECTIVE = re.compile(r"#(?:[Rr]|RULE|GOLLY)\s++(\S++)")


class RuleReceiver(Protocol):
    """A RuleReceiver is the part of a Header that this module needs."""

    override: Rule | None
    has_own_rule: bool
    notices: list[UserMessage]

    def set_rule(self, text: str, line: int) -> None: ...


def take_rule_from_prose(lines: Sequence[ProseLine], header: RuleReceiver) -> None:
    """Give the header the rule that the lines state or mention, as the table above describes."""
    sentences = [line for line in lines if not line.is_comment]
    for line in lines:
        if directive := _RULE_DIRECTIVE.fullmatch(line.text):
            header.set_rule(directive[1], line.number)
        elif line.text.startswith("!Rule:") or not line.is_comment:
            header.set_rule(_stated_rule(line.content, is_comment=False), line.number)
    for line in lines:
        if header.has_own_rule:
            return
        if line.is_comment and (rule := _stated_rule(line.content, is_comment=True)):
            with suppress(LifeError):  # Users' comments may say anything. A notice follows below.
                header.set_rule(rule, line.number)
    if header.has_own_rule or header.override:
        return
    for line in sentences:
        if re.search(_HALF_A_RULE, line.text):
            cause = "looks like part of a rule: write the whole rule on one line, like B3/S23"
            raise parse_error(line.number, f"{quoted(line.text)} {cause}")
    mentions = [(line.number, rule) for line in sentences for rule in _mentioned_rules(line.text)]
    for number, rule in mentions:
        header.set_rule(rule, number)
    if mentions and not _is_life(mentions[0][1]):
        header.notices.append(f"took the rule {mentions[0][1]} from line {mentions[0][0]}")
    elif not mentions:
        _report_unused_rule(lines, header)


def _report_unused_rule(lines: Sequence[ProseLine], header: RuleReceiver) -> None:
    """Add a notice for the first line that names a rule other than Life, which is now assumed."""
    for line in lines:
        text = line.content
        # A title such as `Seeds` may be the name of the rule or of the pattern.
        rules = [text] if expand_common_name(text) != text else _mentioned_rules(text)
        for rule in filter(None, [_stated_rule(text, is_comment=True), *rules]):
            if not _is_life(rule):
                cause = f"mentions {quoted(rule)}, but the rule is taken as Life"
                notice = with_advice(
                    f"line {line.number} {cause}",
                    python="to change it, give rule=",
                    command="to change it, give --rule",
                )
                header.notices.append(notice)
                return


def _is_life(text: str) -> bool:
    with suppress(LifeError):
        return parse_notation(text) == LIFE
    return False


def _stated_rule(text: str, is_comment: bool) -> str:
    """Return the rule that a line states, or "". `text` is the line without any comment's mark.

    A comment states a rule only if it says nothing else.
    """
    text = text.strip().replace(" / ", "/")
    if not is_comment and (key := re.search(_KEY_AND_VALUE, text)):
        return key[1] or key[2] or (key[3] or "").rstrip(",;.)}")
    mentions = _mentioned_rules(text)
    if label := re.fullmatch(rf"{_LABEL}(\s*+[:=]\s*+|\s++)(.+)", text):
        value = label[2].strip("\"'.,;: ")
        word_count = len(value.split())
        if label[1].strip():
            is_stated = word_count == 1 or (word_count <= _MAX_WORDS_IN_NAME and not mentions)
        else:  # The comment `Rule 110` may describe a Life pattern that simulates that rule.
            is_stated = word_count == 1 and not is_comment
        if is_stated or expand_common_name(value) != value:
            return value
    other_text = re.sub(_MENTION, "", text)[label.start(2) if label else 0 :]
    if (len(mentions) == 1 or (mentions and label)) and not re.search("[A-Za-z]", other_text):
        return mentions[0]
    bare = re.fullmatch(_BARE_RULE, text)
    return bare[1] or bare[2] if bare else ""


def _mentioned_rules(text: str) -> list[str]:
    """Return each rule that stands anywhere in a line."""
    return re.findall(_MENTION, text)
