"""What a file's name says of it, where there are many files to choose from."""

import re

PATTERNS = ".rle", ".mc", ".lif", ".life", ".l", ".mcl", ".cells"  # the richest first
GRIDS = ".txt", ".csv", ".tsv", ".npy"  # which may be anything else too
PICTURES = ".png", ".gif", ".jpg", ".jpeg", ".bmp", ".pbm", ".pgm", ".ppm", ".tif", ".tiff", ".webp"


def split_suffix(name: str) -> tuple[str, str]:
    """The name less its suffix, and that in lower case, passing over any `.gz`."""
    found = re.fullmatch(r"(?is)(.*?)(\.[a-z0-9]+)??(?:\.(?:gz|bz2|xz))?", name)
    assert found
    return found[1], (found[2] or "").lower()


def is_hidden(path: str) -> bool:
    """Such as what macOS adds to a zip."""
    return bool(re.search(r"(?:^|[/\\])(?:\.[^./\\]|__MACOSX)", path))
