"""A search's totals on disk. They always cover soups 0 to n exactly, so none is counted twice."""

import json
from collections import Counter

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.files import atomic_write
from conwaylab.core.numbers import whole
from conwaylab.searches.soups.tally import Tally
from conwaylab.system.files import StrPath

_FORMAT = "conwaylab search 1"


def save_checkpoint(path: StrPath, rule: str, seed: str, tally: Tally, seconds: float) -> None:
    record = {"format": _FORMAT, "rule": rule, "seed": seed, "seconds": seconds, **vars(tally)}
    with atomic_write(path) as file:
        file.write(json.dumps(record).encode())


def load_checkpoint(path: StrPath, rule: str, seed: str | None) -> tuple[str, Tally, float]:
    """The seed, totals and time so far. The file must be of this rule and seed, if given."""
    try:
        with open(path, "rb") as file:
            record = json.load(file)
        if record["format"] != _FORMAT:
            raise ValueError
        tally = Tally(
            whole(record["soups"], "soups", 0),
            Counter({code: whole(count, "count", 0) for code, count in record["objects"].items()}),
            {code: [int(n) for n in record["examples"][code]] for code in record["objects"]},
            [(int(lifespan), int(soup)) for lifespan, soup in record["longest"]],
            int(record["unsettled_count"]),
            [(int(soup), bool(grows)) for soup, grows in record["unsettled"]],
        )
        saved_rule, saved_seed, seconds = (
            record["rule"],
            str(record["seed"]),
            float(record["seconds"]),
        )
    except OSError as error:
        raise LifeError(f"cannot read {quoted(path, 200)}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise LifeError(f"{quoted(path, 200)} is not a search checkpoint") from None
    if saved_rule != rule or seed not in (None, saved_seed):
        raise LifeError(
            f"{quoted(path, 200)} is the checkpoint of another search: "
            f"rule {quoted(saved_rule)}, seed {quoted(saved_seed)}"
        )
    return saved_seed, tally, seconds
