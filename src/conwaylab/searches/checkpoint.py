"""A search's totals on disk. They always cover soups 0 to n exactly, so none is counted twice."""

import json
import os
from collections import Counter
from typing import NamedTuple

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.operations.transforms import SQUARE, lattice_transforms
from conwaylab.core.validation.numbers import as_integer
from conwaylab.files.access import atomic_write
from conwaylab.searches.soups import SoupSeries, census_soups
from conwaylab.searches.totals import SearchTotals
from conwaylab.system.files import StrPath

_FIRST_FORMAT, _FORMAT = "conwaylab search 1", "conwaylab search 2"
_MOST_RENAMED = 100  # soups, each of which takes a tenth of a second or so


class SearchCheckpoint(NamedTuple):
    soups: SoupSeries
    tally: SearchTotals
    seconds: float
    notice: str = ""


def save_checkpoint(path: StrPath, soups: SoupSeries, tally: SearchTotals, seconds: float) -> None:
    search = {"rule": soups.rule.full_name, "seed": soups.seed, "symmetry": soups.symmetry}
    with atomic_write(path) as file:
        file.write(
            json.dumps({"format": _FORMAT, **search, "seconds": seconds, **vars(tally)}).encode()
        )


def load_checkpoint(
    path: StrPath, soups: SoupSeries, takes_any_seed: bool, total: int
) -> SearchCheckpoint:
    """The file must be of these soups, and of no more than `total`."""
    try:
        with open(path, "rb") as file:
            record = json.loads(data := file.read())
        if is_first := record["format"] == _FIRST_FORMAT:
            record |= {"symmetry": "C1", "growing": []}
        elif record["format"] != _FORMAT:
            raise ValueError
        tally = SearchTotals(
            as_integer(record["soups"], "soups", 0),
            Counter(
                {code: as_integer(count, "count", 0) for code, count in record["objects"].items()}
            ),
            {code: [int(n) for n in record["examples"][code]] for code in record["objects"]},
            [(int(lifespan), int(soup)) for lifespan, soup in record["longest"]],
            int(record["unsettled_count"]),
            [(int(soup), bool(grows)) for soup, grows in record["unsettled"]],
            [(int(soup), str(what)) for soup, what in record["growing"]],
        )
        rule, seed, symmetry = record["rule"], str(record["seed"]), record["symmetry"]
        seconds = float(record["seconds"])
    except OSError as error:
        raise LifeError(f"cannot read {quoted(path, 200)}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise LifeError(f"{quoted(path, 200)} is not a search checkpoint") from None
    soups = soups._replace(seed=seed) if takes_any_seed else soups
    if (rule, seed, symmetry) != (soups.rule.full_name, soups.seed, soups.symmetry):
        raise LifeError(
            f"{quoted(path, 200)} is the checkpoint of another search: "
            f"rule {quoted(rule)}, seed {quoted(seed)}, symmetry {quoted(symmetry)}"
        )
    if tally.soups > total:
        raise LifeError(f"{quoted(path, 200)} already holds {tally.soups} soups")
    saved = SearchCheckpoint(soups, tally, seconds)
    return _upgraded(saved, path, data) if is_first else saved


def _upgraded(saved: SearchCheckpoint, path: StrPath, data: bytes) -> SearchCheckpoint:
    """Version 1 named no puffers, and took apgcodes over the square's eight orientations.

    Under a rule with other symmetries, one such code may count several objects together.
    """
    soups, tally, _, _ = saved
    if set(lattice_transforms(soups.rule)) == set(SQUARE.values()):
        for number, grows in tally.unsettled[:_MOST_RENAMED]:
            tally.growing += census_soups(soups, number, number + 1).growing if grows else []
        return saved
    with atomic_write(copy := f"{os.fsdecode(path)}.old") as file:
        file.write(data)
    notice = (
        f"The checkpoint's apgcodes are wrong for {soups.rule}, so its {tally.soups:,} soups are "
        f"counted again. It is kept as {quoted(copy, 200)}."
    )
    return SearchCheckpoint(soups, SearchTotals(), 0.0, notice)
