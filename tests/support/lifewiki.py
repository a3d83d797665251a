"""Holding `identify` against what LifeWiki's comments state. Run it for the whole table.

python -m tests.support.lifewiki lifewiki.zip
"""

import re
import sys
import time
import warnings
import zipfile
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import conwaylab as life
from tests.support.environment import ROOT

ZIP = ROOT.parent / "shared" / "outside" / "lifewiki.zip"

# Such a file shows a reaction or a wick, and its comment states the period of a part or a product.
_OTHER = r"synthes|collection|fuse|wick|agar|reflect|conduit|g-to-h|collide|almost|technology"
_GROWING = r"\b(gun|gunstar|puffer|(back)?rake|switch engine)\b"
_GROUPS = {"oscillator": "periodic", "spaceship": "periodic", "settles": "methuselah"}
_GROUPS |= dict.fromkeys(["gun", "puffer", "rake"], "growing") | {"dies": "methuselah"}


class Claim(NamedTuple):
    group: str
    periods: set
    speeds: set
    lifespans: set
    is_pseudo: bool


def claim_of(text):
    """What the comments state, or None if that is no period, speed or lifespan."""
    lines = (line[2:] for line in text.splitlines() if line[:2] in ("#C", "#c"))
    words = " ".join(re.sub(r"(https?://|www\.)\S+", "", " ".join(lines)).lower().split())
    periods = {int(n) for n in re.findall(r"\b(?:period[- ]|p)(\d+)\b", words)}
    speeds = {Fraction(int(a or 1), int(b)) for a, b in re.findall(r"\b(\d*)c/(\d+)", words)}
    lifespans = {int(n.replace(",", "")) for n in re.findall(r"lifespan (?:of )?(\d[\d,]*)", words)}
    if not (periods or speeds or lifespans):
        return None
    opening = words[:120]
    is_growing = re.search(_GROWING, re.split("oscillator|spaceship", opening)[0])
    group = "methuselah" if lifespans else "growing" if is_growing else "periodic"
    group = "other" if re.search(_OTHER, opening) else group
    return Claim(group, periods, speeds, lifespans, "pseudo" in text.lower())


def agrees(claim, found):
    if claim.group == "methuselah":
        return _GROUPS.get(found.kind) == "methuselah" and found.generation in claim.lifespans
    if found.kind == "unsettled" or claim.group not in ("other", _GROUPS.get(found.kind)):
        return False
    # A pseudo-period is that of the stream, and the gun's own is a multiple.
    periods = {found.period for n in claim.periods if claim.is_pseudo and found.period % n == 0}
    speed = Fraction(max(map(abs, found.displacement or [0])), found.period or 1)
    return (not claim.periods or found.period in claim.periods | periods) and (
        not claim.speeds or not speed or speed in claim.speeds
    )


def claims(path):
    with zipfile.ZipFile(path) as archive:
        for name in sorted(archive.namelist()):
            data = archive.read(name)
            if claim := claim_of(data.decode(errors="replace")):
                yield name, data, claim


def identified(data, timeout=None):
    with warnings.catch_warnings(action="ignore"):
        return life.identify(life.loads(data), timeout=timeout)


def main(path):
    totals, agreed = Counter(), Counter()
    for name, data, claim in claims(path):
        start = time.perf_counter()
        try:
            found = identified(data, 60)
        except life.LifeError as error:
            print(f"{claim.group:10} {name}: {error}")
            totals[claim.group] += 1
            continue
        seconds, is_agreed = time.perf_counter() - start, agrees(claim, found)
        totals[claim.group] += 1
        agreed[claim.group] += is_agreed
        if not is_agreed or seconds > 5:
            stated = " ".join(map(str, (*claim.periods, *claim.speeds, *claim.lifespans)))
            verdict = str(found).splitlines()[0]
            print(f"{claim.group:10} {name} ({stated}), {seconds:.1f} s: {verdict}", flush=True)
    for group, total in totals.items():
        print(f"{group}: {agreed[group]} of {total} agree")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else ZIP)
