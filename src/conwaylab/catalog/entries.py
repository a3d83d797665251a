"""What is known of a pattern that has a name."""

import re
from typing import NamedTuple


def name_key(name: str) -> str:
    """What is left of a name without its case, spaces and hyphens."""
    return re.sub(r"[\s_'’-]", "", name.lower())


class CollectionEntry(NamedTuple):
    """A pattern in one of the user's collections."""

    name: str  # the file's own, or `full_name` where that is taken
    title: str
    rule: str
    description: str
    full_name: str  # such as lifewiki/snark
    path: str
    size: int  # in bytes, unpacked
    names_key: str  # this and the next are what a search looks through
    words_key: str

    @property
    def kind(self) -> str:
        return "file"
