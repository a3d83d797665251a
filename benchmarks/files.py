"""Loading a large RLE file, as whole processes."""

import tempfile

from benchmarks.common import LIFE, MB, soup_file, weigh


def measure():
    with tempfile.TemporaryDirectory() as folder:
        path = soup_file(folder, 8650)
        size = path.stat().st_size / MB
        seconds, megabytes, _ = min(
            weigh([*LIFE, "run", path, "-g", 0, "--json"]) for _ in range(3)
        )
        golly = min(weigh(["bgolly", "-q", "-q", "-m", 0, path])[0] for _ in range(3))
    yield f"{size:.0f} MB of RLE: {seconds:.2f} s, bgolly {golly:.2f}", golly / seconds, ">=", 1
    yield "peak memory ÷ the file's size", megabytes / size, "<=", 10
