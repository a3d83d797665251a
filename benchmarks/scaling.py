"""How time and memory grow with ten times the cells, as whole processes less an empty run."""

import tempfile
from pathlib import Path

from benchmarks.common import LIFE, weigh

SIDES = 2000, 6325
JOBS = {
    "save RLE": "{random} -g 0 -o {folder}/a.rle --json",
    "load RLE": "{folder}/a.rle -g 0 --json",
    "save macrocell": "{random} -g 0 -o {folder}/a.mc --json",
    "load macrocell": "{folder}/a.mc -g 0 --json",
    "save plaintext": "{random} -g 0 -o {folder}/a.cells --json",
    "load plaintext": "{folder}/a.cells -g 0 --json",
    "step 4000 generations": "{random} -g 4000 --threads 1 --json",
    "draw a PNG": "{random} -g 0 -o {folder}/a.png --cell-size 1 --json",
    "draw text": "{random} -g 0 --style ascii",
}


def cost(job, side, folder):
    random = f"--random 37% --seed 1 --size {side}x{side} --edges torus"
    (Path(folder) / str(side)).mkdir(exist_ok=True)
    flags = job.format(random=random, folder=Path(folder) / str(side)).split()
    return min(weigh([*LIFE, "run", *flags])[:2] for _ in range(2))


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for name, job in JOBS.items():
            (idle, _), small, large = (cost(job, side, folder) for side in (16, *SIDES))
            memory = f"{small[1]:.0f} to {large[1]:.0f} MB"
            times = small[0] - idle, large[0] - idle
            yield (
                f"{name}: {times[0]:.2f} to {times[1]:.2f} s, {memory}",
                times[1] / times[0],
                "",
                0,
            )
