"""Saving a search's totals to a file, and resuming from them.

A checkpoint is one JSON object. It has the format, the rule, the seed, the symmetry, the seconds
spent, and the fields of SearchTotals. The totals always cover exactly the first n soups, so no soup
is counted twice.
"""

import json
import os
from collections import Counter
from dataclasses import dataclass, field

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.operations.transforms import SQUARE_TRANSFORMS, lattice_transforms
from conwaylab.core.validation.numbers import as_integer
from conwaylab.files.access import atomic_write
from conwaylab.searches.soups import SearchTotals, SoupSeries, census_soups
from conwaylab.system.files import StrPath

_VERSION_1, _VERSION_2 = "conwaylab search 1", "conwaylab search 2"
_MAX_SOUPS_RERUN = 100  # in upgrading version 1, where each takes about a tenth of a second


@dataclass
class SearchState:
    """A SearchState is how far a search has got, which is what a checkpoint holds."""

    series: SoupSeries
    totals: SearchTotals = field(default_factory=SearchTotals)
    seconds: float = 0.0


def save_checkpoint(path: StrPath, state: SearchState) -> None:
    """Write a state to a file, which is replaced only once the new one is complete."""
    rule, seed, symmetry = state.series
    header = {"format": _VERSION_2, "rule": rule.full_name, "seed": seed, "symmetry": symmetry}
    with atomic_write(path) as file:
        file.write(json.dumps({**header, "seconds": state.seconds, **vars(state.totals)}).encode())


def load_checkpoint(
    path: StrPath, series: SoupSeries, accepts_any_seed: bool, max_soups: int
) -> tuple[SearchState, str]:
    """Return a checkpoint's state, and a notice for the user, which is usually empty.

    Raise a LifeError unless the file is of this series, and has at most `max_soups` soups.
    """
    try:
        with open(path, "rb") as file:
            data = file.read()
        record = json.loads(data)
        if record["format"] == _VERSION_1:
            record |= {"symmetry": "C1", "growing": []}
        elif record["format"] != _VERSION_2:
            raise ValueError
        objects = {code: as_integer(count, "count", 0) for code, count in record["objects"].items()}
        totals = SearchTotals(
            as_integer(record["soups"], "soups", 0),
            Counter(objects),
            {code: [int(soup) for soup in record["examples"][code]] for code in objects},
            [(int(lifespan), int(soup)) for lifespan, soup in record["longest"]],
            int(record["unsettled_count"]),
            [(int(soup), bool(grows)) for soup, grows in record["unsettled"]],
            [(int(soup), str(description)) for soup, description in record["growing"]],
        )
        rule, seed, symmetry = record["rule"], str(record["seed"]), record["symmetry"]
        series = series._replace(seed=seed) if accepts_any_seed else series
        state = SearchState(series, totals, float(record["seconds"]))
    except OSError as error:
        raise LifeError(f"cannot read {quoted(path, 200)}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise LifeError(f"{quoted(path, 200)} is not a search checkpoint") from None
    if (rule, seed, symmetry) != (series.rule.full_name, series.seed, series.symmetry):
        other = f"rule {quoted(rule)}, seed {quoted(seed)}, symmetry {quoted(symmetry)}"
        raise LifeError(f"{quoted(path, 200)} is the checkpoint of another search: {other}")
    if totals.soups > max_soups:
        raise LifeError(f"{quoted(path, 200)} already holds {totals.soups} soups")
    return _upgrade(state, path, data) if record["format"] == _VERSION_1 else (state, "")


def _upgrade(state: SearchState, path: StrPath, data: bytes) -> tuple[SearchState, str]:
    """Bring a state of version 1 up to date, and return it with any notice. `data` is its file.

    Version 1 did not describe the soups that grow, so those are run again. It also chose apgcodes
    from the square's eight orientations. Under a rule with other symmetries, one such code may
    count several objects together, so the file is backed up and the search starts again.
    """
    series, totals = state.series, state.totals
    if set(lattice_transforms(series.rule)) == set(SQUARE_TRANSFORMS.values()):
        for soup, grows in totals.unsettled[:_MAX_SOUPS_RERUN]:
            if grows:
                totals.growing += census_soups(series, soup, soup + 1).growing
        return state, ""
    backup = f"{os.fsdecode(path)}.old"
    with atomic_write(backup) as file:
        file.write(data)
    return SearchState(series), (
        f"The checkpoint's apgcodes are wrong for {series.rule}, so its {totals.soups:,} soups are "
        f"counted again. It is kept as {quoted(backup, 200)}."
    )
