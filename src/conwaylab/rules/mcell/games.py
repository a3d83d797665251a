"""The list of MCell's games whose notations we translate, and the function that parses them."""

from collections.abc import Callable

from conwaylab.core.errors import error_context, quoted
from conwaylab.core.rule import Rule
from conwaylab.rules.mcell import binary, tables

_PARSERS: dict[str, Callable[[str], Rule]] = {
    "vote for life": binary.parse_vote,
    "weighted life": binary.parse_weighted_life,
    "weighted generations": binary.parse_weighted_generations,
    "general binary": binary.parse_general_binary,
    "rules table": tables.parse_rules_table,
    "neumann binary": tables.parse_neumann_binary,
}


def is_supported(game: str) -> bool:
    """Return whether `parse` can translate the rules of the game with this name."""
    return game.lower() in _PARSERS


def parse(game: str, text: str) -> Rule:
    """Return our equivalent of a rule in a supported game, or raise LifeError."""
    with error_context(f"MCell's {game} rule {quoted(text)}"):
        return _PARSERS[game.lower()]("".join(text.upper().split()).removesuffix(","))
