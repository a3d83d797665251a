"""What objects and engines are called."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from conwaylab.analysis.separation.pieces import PeriodicCluster, Piece, cells_of, whole_piece
from conwaylab.catalog.lookup import BuiltInEntry, entries
from conwaylab.catalog.names import NATURAL_PUFFERS, common_name
from conwaylab.catalog.shape_index import filed_shapes, shape_key
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.operations.transforms import lattice_transforms
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.formats.apgcode import decode
from conwaylab.rules.life_like import LIFE

# apgsearch's prefix for what has no code of its own.
DEPENDS_ON_BOARD = "zz_BOARD"

_MOST_NAMED_CELLS = 10_000


def names_of(codes: Iterable[str], rule: Rule) -> dict[str, str]:
    """For those that have one: Life's own, or else one from the user's collections."""
    rule = rule.complemented
    names = {code: _common_name(code, rule) for code in codes}
    if not all(names.values()) and (shapes := filed_shapes()):
        for code in (code for code, name in names.items() if not name):
            if cluster := _cluster_of(code, rule):
                rules = [rule.name, *[LIFE.name] * bool(_in_life(code, rule))]
                phases = [cells_of([Piece(0, 0, offsets, None)]) for offsets in cluster.phases]
                names[code] = _filed_title(phases[:: rule.phases], rule, rules, shapes)
    return {code: name for code, name in names.items() if name}


def engine_name(
    period: int, displacement: tuple[int, int], emits: Mapping[str, int], rule: Rule
) -> str | None:
    """Of the puffers that soups make, which their pace and their trails tell apart."""
    distances = sorted(map(abs, displacement))
    for name, (*motion, trail) in NATURAL_PUFFERS.items():
        if rule == LIFE and motion == [period, distances] and trail == emits:
            return name
    return None


def titles_of(patterns: Iterable[Pattern], rule: Rule) -> Iterator[str | None]:
    """Of the built-in pattern or the file with each one's cells, turned as the rule allows."""
    rule = rule.complemented
    shapes = cache(filed_shapes)  # which looks through the user's folders
    for cells in patterns:
        if not 0 < cells.population < _MOST_NAMED_CELLS:
            yield None
        elif title := _built_in_title(cells, rule):
            yield title
        else:
            yield _filed_title([cells], rule, [rule.name], shapes()) if shapes() else None


def _built_in_title(cells: Pattern, rule: Rule) -> str | None:
    for entry in _entries_by_size(rule.name).get(cells.population, ()):
        if any(
            shift_to(turn.pattern(cells), 0, 0) == entry.pattern
            for turn in lattice_transforms(rule)
        ):
            return entry.title
    return None


@lru_cache(maxsize=16)
def _entries_by_size(rule_name: str) -> dict[int, list[BuiltInEntry]]:
    found = defaultdict(list)
    for entry in entries():
        if entry.rule == rule_name and not entry.apgcode:
            found[entry.pattern.population].append(entry)
    return found


def _filed_title(
    phases: Sequence[Pattern], rule: Rule, rule_names: list[str], shapes: dict[str, str]
) -> str | None:
    turned = [turn.pattern(phase) for phase in phases for turn in lattice_transforms(rule)]
    keys = (shape_key(cells, name) for name in rule_names for cells in turned)
    return min(
        (shapes[key] for key in keys if key in shapes), key=lambda t: (len(t), t), default=None
    )


@lru_cache(maxsize=1 << 14)
def _common_name(code: str, rule: Rule) -> str | None:
    if code == DEPENDS_ON_BOARD:
        return "depends on the board's edges"
    if rule == LIFE:
        return common_name(code)
    alike = _in_life(code, rule)
    return common_name(alike.code) if alike else None


def _in_life(code: str, rule: Rule) -> PeriodicCluster | None:
    """The same cells under Life, if they are alike there in every generation."""
    ours, theirs = _cluster_of(code, rule), _cluster_of(code, LIFE)
    return theirs if ours and theirs and ours.cycle.frames == theirs.cycle.frames else None


def _cluster_of(code: str, rule: Rule) -> PeriodicCluster | None:
    period = 1 if code.startswith("xs") else int(code[2 : code.index("_")])
    return whole_piece(decode(code), rule, period).cluster
