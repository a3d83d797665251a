"""bgolly as an oracle for large patterns, and for every rule and board."""

import subprocess
import warnings
from pathlib import Path

import conwaylab as life
from conwaylab.rules.registry import parse_rule

FOLDERS = ("Life", "Life-Like", "HashLife", "Non-Totalistic", "Generations")


def collection(root):
    files = (path for folder in FOLDERS for path in (root / folder).rglob("*") if path.is_file())
    return sorted(path for path in files if path.suffix not in (".lua", ".py", ".pl", ".zip"))


def load_quietly(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", life.LifeWarning)
        return life.load(path, **options)


def run_bgolly(path, generation, folder, algorithm="HashLife"):
    """The cells at an absolute generation. Only macrocell output keeps their position."""
    output = Path(folder) / ("golly.rle" if algorithm == "QuickLife" else "golly.mc")
    output.unlink(missing_ok=True)
    command = ["bgolly", "-q", "-q", "-a", algorithm, "-s", "/usr/share/golly/Rules/"]
    command += ["-m", str(generation), "-o", str(output), str(path)]
    subprocess.run(command, check=True, capture_output=True, timeout=900)
    return load_quietly(output).pattern


def golly_step(world, generations, folder):
    """What bgolly makes of a world."""
    world.save(start := Path(folder) / "start.rle")
    return run_bgolly(start, world.generation + generations, folder, algorithm_for(world))


def algorithm_for(world):
    return "Generations" if parse_rule(world.rule).states > 2 else "HashLife"
