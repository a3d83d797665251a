"""This group measures how time and memory grow when a board has ten times as many cells.

Each job is a whole process. Its time on a tiny board is subtracted, to leave out start-up.
"""

import tempfile
from pathlib import Path

from benchmarks.commands import LIFE_COMMAND, fastest_run
from benchmarks.rows import Row

SIDES = 16, 2000, 6325
# The order matters, because each load reads the file that the job before it saved.
JOBS = {
    "save RLE": "{soup} -g 0 -o {folder}/a.rle --json",
    "load RLE": "{folder}/a.rle -g 0 --json",
    "save macrocell": "{soup} -g 0 -o {folder}/a.mc --json",
    "load macrocell": "{folder}/a.mc -g 0 --json",
    "save plaintext": "{soup} -g 0 -o {folder}/a.cells --json",
    "load plaintext": "{folder}/a.cells -g 0 --json",
    "step 4000 generations": "{soup} -g 4000 --threads 1 --json",
    "draw a PNG": "{soup} -g 0 -o {folder}/a.png --cell-size 1 --json",
    "draw text": "{soup} -g 0 --style ascii",
}


def run_job(template, side, parent_folder):
    """Run one of JOBS on a board of this side, and return the fastest of five CommandResults."""
    folder = Path(parent_folder) / str(side)
    folder.mkdir(exist_ok=True)
    soup = f"--random 37% --seed 1 --size {side}x{side} --edges torus"
    flags = template.format(soup=soup, folder=folder).split()
    return fastest_run([*LIFE_COMMAND, "run", *flags], repeats=5)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for name, template in JOBS.items():
            tiny, small, large = (run_job(template, side, folder) for side in SIDES)
            small_seconds = small.seconds - tiny.seconds
            large_seconds = large.seconds - tiny.seconds
            times = f"{small_seconds:.2f} to {large_seconds:.2f} s"
            memory = f"{small.megabytes:.0f} to {large.megabytes:.0f} MB"
            yield Row(f"{name}: {times}, {memory}", large_seconds / small_seconds)
