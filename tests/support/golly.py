"""bgolly as an oracle for large patterns, and for every rule and board."""

import subprocess
import warnings
import zipfile
from pathlib import Path

import conwaylab as life
from conwaylab.files.names import PATTERN_SUFFIXES, split_suffix
from conwaylab.files.zips import split_member, visible_members
from conwaylab.rules.markings.rule import MarkedRule
from conwaylab.world.world import simulation_of

RULES = Path("/usr/share/golly/Rules")
RLE_ONLY = "QuickLife", "Larger than Life"


def collection(root):
    """Every pattern, with those in zips as `archive.zip/member`."""
    files = [path for path in root.rglob("*") if path.is_file()]
    for path in [path for path in files if path.suffix == ".zip"]:
        with zipfile.ZipFile(path) as archive:
            files += (path / member.filename for member in visible_members(archive))
    return sorted(path for path in files if split_suffix(path.name)[1] in PATTERN_SUFFIXES)


def unzipped(path, folder):
    """A file that bgolly can read, and the folder of its rules."""
    if not (inside := split_member(str(path))):
        return path, RULES
    with zipfile.ZipFile(inside[0]) as archive:
        archive.extractall(folder)
    return folder / inside[1], next((rule.parent for rule in folder.rglob("*.rule")), RULES)


def load_quietly(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", life.LifeWarning)
        return life.load(path, **options)


def emulated(states, rule, board, generation=0):
    """The world of a file from Golly that has these two-state cells on a finite board."""
    height, width = states.shape
    rows = "$".join("".join("bo"[cell] for cell in row) for row in states.tolist())
    header = f"#CXRLE Gen={generation}\nx = {width}, y = {height}, rule = {rule}:{board}"
    return life.loads(f"{header}\n{rows}!")


def held(world):
    """A finite board as Golly would hold it, read from its RLE under a rule without B0."""
    with warnings.catch_warnings(action="ignore"):
        text = life.dumps(world).replace(f"rule = {world.rule}:", "rule = B3/S23:")
    return life.loads(text).to_numpy()


def run_bgolly(path, generation, folder, algorithm="HashLife", rules=RULES, **options):
    """The cells at an absolute generation. Only macrocell output keeps their position."""
    output = Path(folder) / ("golly.rle" if algorithm in RLE_ONLY else "golly.mc")
    output.unlink(missing_ok=True)
    command = ["bgolly", "-q", "-q", "-a", algorithm, "-s", f"{rules}/"]
    command += ["-m", str(generation), "-o", str(output), str(path)]
    subprocess.run(command, check=True, capture_output=True, timeout=900)
    return load_quietly(output, **options).pattern


def golly_step(world, generations, folder, rules=RULES):
    """What bgolly makes of a world."""
    world.save(start := Path(folder) / "start.rle")
    goal = world.generation + generations
    return run_bgolly(start, goal, folder, algorithm_for(world), rules, rule=world.rule)


def algorithm_for(world):
    rule = simulation_of(world).rule
    if rule.weighted_sum:
        return "Larger than Life"
    if rule.lookup or isinstance(rule, MarkedRule):
        return "RuleLoader"
    return "Generations" if rule.states > 2 else "QuickLife" if rule.phases > 1 else "HashLife"
