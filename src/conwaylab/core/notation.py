"""Rules from their spellings and common names, and each rule's one canonical spelling."""

import base64
import re
from functools import lru_cache

from conwaylab.core.board import Board, parse_board
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.hensel import CENTRE, arrangements
from conwaylab.core.rule import NEIGHBOURS, Neighbourhood, Rule

COMMON_NAMES = {
    "Life": "B3/S23",
    "Conway": "B3/S23",
    "Conway's Life": "B3/S23",
    "Game of Life": "B3/S23",
    "2x2": "B36/S125",
    "34 Life": "B34/S34",
    "Amoeba": "B357/S1358",
    "Anneal": "B4678/S35678",
    "AntiLife": "B0123478/S01234678",
    "Assimilation": "B345/S4567",
    "Brian's Brain": "/2/3",
    "Coagulations": "B378/S235678",
    "Coral": "B3/S45678",
    "Day & Night": "B3678/S34678",
    "Diamoeba": "B35678/S5678",
    "DotLife": "B3/S023",
    "DryLife": "B37/S23",
    "EightLife": "B3/S238",
    "Fredkin": "B1357/S02468",
    "Frogs": "12/34/3",
    "Gnarl": "B1/S1",
    "HighLife": "B36/S23",
    "HoneyLife": "B38/S238",
    "Just Friends": "B2-a/S12",
    "Life without Death": "B3/S012345678",
    "Live Free or Die": "B2/S0",
    "Long Life": "B345/S5",
    "Maze": "B3/S12345",
    "Mazectric": "B3/S1234",
    "Morley": "B368/S245",
    "Move": "B368/S245",
    "Pedestrian Life": "B38/S23",
    "Replicator": "B1357/S1357",
    "Seeds": "B2/S",
    "Serviettes": "B234/S",
    "Stains": "B3678/S235678",
    "Star Wars": "345/2/4",
    "tlife": "B3/S2-i34q",
    "Walled Cities": "B45678/S2345",
}

_SUFFIXES: dict[Neighbourhood, str] = {"moore": "", "hex": "H", "von-neumann": "V"}
_MAP_LENGTHS: dict[int, Neighbourhood] = {86: "moore", 22: "hex", 6: "von-neumann"}
_COUNTS = r"(?:[0-9][-0-9aceijknqrtwyz]*)?"
_STATES = r"(?:/[cg]?(?P<n>[0-9]+))?"
_SPELLINGS = (
    rf"b(?P<b>{_COUNTS})(?:/?s|/|$)(?P<s>{_COUNTS}){_STATES}",
    rf"s(?P<s>{_COUNTS})(?:/?b|/|$)(?P<b>{_COUNTS}){_STATES}",
    rf"(?P<s>{_COUNTS})/b?(?P<b>{_COUNTS}){_STATES}",
    rf"(?P<b>{_COUNTS})/s(?P<s>{_COUNTS}){_STATES}",
    rf"g(?P<n>[0-9]+)/?b(?P<b>{_COUNTS})/?s(?P<s>{_COUNTS})",
)
_LONGEST = 400


def parse_rule_and_board(text: str) -> tuple[Rule, Board | None]:
    """A rule with an optional board after a colon, such as `B3/S23:T12,7`."""
    if not isinstance(text, str):
        raise LifeError(f"a rule must be text like 'B3/S23', not {quoted(text)}")
    name, _, suffix = text.partition(":")
    return parse_rule(name), parse_board(suffix) if suffix.strip() else None


@lru_cache(maxsize=256)
def parse_rule(text: str) -> Rule:
    """A rule in any spelling that Golly accepts, or by its common name."""
    text = text.strip()
    if len(text) > _LONGEST:
        raise LifeError(f"rule {quoted(text)} is too long")
    text = _BY_NAME.get(_name_key(text), text) if re.search("[A-Za-z]", text) else text
    if text[:3].upper() == "MAP" and len(text) > 8:
        return _parse_map(text)
    bare = "".join(text.lower().replace("_", "/").split())
    # The neighbourhood's letter ends the rule, or stands before the number of states.
    suffix = re.search(r"[hv](?=(/[cg]?[0-9]+)?$)", bare)
    neighbourhood: Neighbourhood = "moore"
    if suffix:
        neighbourhood = "hex" if suffix[0] == "h" else "von-neumann"
        bare = bare[: suffix.start()] + bare[suffix.end() :]
    for spelling in _SPELLINGS:
        if match := re.fullmatch(spelling, bare):
            return _from_counts(text, match["b"], match["s"], match["n"], neighbourhood)
    raise _unsupported(text)


def _name_key(name: str) -> str:
    return re.sub(r"[\s_'’-]", "", name.lower().replace("&", "and"))


_BY_NAME = {_name_key(name): spelling for name, spelling in COMMON_NAMES.items()}


def _unsupported(text: str) -> LifeError:
    if re.match(r"r[0-9]+,c[0-9]+,|[0-9]+(,[0-9]+){4}$", text.lower()):
        return LifeError(f"rule {quoted(text)} is a Larger than Life rule: not supported yet")
    if re.fullmatch(r"w[0-9]+", text.lower()):
        return LifeError(
            f"rule {quoted(text)} is one of Wolfram's one-dimensional rules: not supported yet"
        )
    return LifeError(
        f"unknown rule {quoted(text)}: write one like B3/S23 or name one like HighLife "
        "(rule tables are not supported yet)"
    )


def _from_counts(
    text: str, birth: str, survival: str, states: str | None, neighbourhood: Neighbourhood
) -> Rule:
    mask = NEIGHBOURS[neighbourhood]
    born, survives = (_parse_counts(text, part, mask) for part in (birth, survival))
    table = bytes((n & mask) in (survives if n & CENTRE else born) for n in range(512))
    birth, survival = _spell_counts(born, mask), _spell_counts(survives, mask)
    count = _state_count(text, states, table)
    name = f"B{birth}/S{survival}" if count == 2 else f"{survival}/{birth}/{count}"
    return Rule(name + _SUFFIXES[neighbourhood], table, count, neighbourhood)


def _with_count(count: int, mask: int) -> set[int]:
    return {n for n in range(512) if n & mask == n and n.bit_count() == count}


def _parse_counts(text: str, part: str, mask: int) -> set[int]:
    """The neighbourhoods that a list like `23-a4ei` stands for."""
    chosen: set[int] = set()
    for digit, minus, letters in re.findall(r"([0-9])(-?)([^0-9]*)", part):
        count = int(digit)
        if count > mask.bit_count():
            raise LifeError(
                f"rule {quoted(text)}: neighbour count {count} is out of range "
                f"(0 to {mask.bit_count()})"
            )
        known = arrangements(count) if mask == NEIGHBOURS["moore"] else {}
        if wrong := [letter for letter in letters if letter not in known]:
            raise LifeError(f"rule {quoted(text)}: '{wrong[0]}' cannot follow {count} here")
        named = {n for letter in letters for n in known[letter]}
        chosen |= named if letters and not minus else _with_count(count, mask) - named
    return chosen


def _spell_counts(chosen: set[int], mask: int) -> str:
    spelling = ""
    for count in range(9):
        every = _with_count(count, mask)
        if every and every <= chosen:
            spelling += str(count)
        elif every & chosen:
            letters = sorted(arrangements(count).items())
            present = "".join(letter for letter, group in letters if group <= chosen)
            absent = "".join(letter for letter, group in letters if not group <= chosen)
            spelling += str(count) + min(present, "-" + absent, key=len)
    return spelling


def _state_count(text: str, digits: str | None, table: bytes) -> int:
    count = int(digits or 2)
    if not 2 <= count <= 256:
        raise LifeError(f"rule {quoted(text)}: the number of states must be from 2 to 256")
    if count > 2 and table[0]:
        raise LifeError(f"rule {quoted(text)}: a Generations rule cannot have B0")
    return count


def _parse_map(text: str) -> Rule:
    """`MAP`, then the table in base64, then an optional number of states."""
    for length, neighbourhood in _MAP_LENGTHS.items():
        match = re.fullmatch(rf"([A-Za-z0-9+/]{{{length}}})(?:==)?(?:/([0-9]+))?", text[3:])
        if not match:
            continue
        packed = base64.b64decode(match[1] + "==")
        used = [1 << bit for bit in range(9) if (NEIGHBOURS[neighbourhood] | CENTRE) >> bit & 1]
        places = (sum(1 << i for i, bit in enumerate(used) if n & bit) for n in range(512))
        table = bytes(packed[place // 8] >> (7 - place % 8) & 1 for place in places)
        states = _state_count(text, match[2], table)
        name = "MAP" + base64.b64encode(packed).decode().rstrip("=")
        return Rule(name + (f"/{states}" if states > 2 else ""), table, states, neighbourhood)
    raise LifeError(f"rule {quoted(text)}: MAP needs 86, 22 or 6 base64 characters")


LIFE = parse_rule("B3/S23")
