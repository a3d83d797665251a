"""Telling what a file holds from its name, in order to choose among those in a folder or a zip."""

import re

# The formats that can hold the most information come first.
PATTERN_SUFFIXES = ".rle", ".mc", ".lif", ".life", ".l", ".mcl", ".cells"
# A file with one of these suffixes is from before Golly 2.5, and its rule takes the file's name.
OLD_RULE_SUFFIXES = ".table", ".tree"
RULE_SUFFIXES = ".rule", *OLD_RULE_SUFFIXES  # Golly tries them in this order.
# A file with one of these suffixes may be a grid of cells, but may also be anything else.
GRID_SUFFIXES = ".txt", ".csv", ".tsv", ".npy"
PICTURE_SUFFIXES = (
    ".png", ".gif", ".jpg", ".jpeg", ".bmp", ".pbm", ".pgm", ".ppm", ".tif", ".tiff", ".webp",
)  # fmt: skip


def split_suffix(name: str) -> tuple[str, str]:
    """Return a name's stem and its suffix in lower case. A final .gz, .bz2 or .xz is dropped."""
    match = re.fullmatch(r"(?is)(.*?)(\.[a-z0-9]+)??(?:\.(?:gz|bz2|xz))?", name)
    assert match
    return match[1], (match[2] or "").lower()


def is_rule_file(name: str) -> bool:
    """Return whether a name or a path has the suffix of a rule file."""
    return name.lower().endswith(RULE_SUFFIXES)


def is_hidden(path: str) -> bool:
    """Return whether any part of a path is a dot file, or the folder that macOS adds to zips."""
    return bool(re.search(r"(?:^|[/\\])(?:\.[^./\\]|__MACOSX)", path))
