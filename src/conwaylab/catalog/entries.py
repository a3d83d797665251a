"""The record of a pattern file in a user's collection, and the form in which names are compared."""

import re
from typing import NamedTuple


def name_key(name: str) -> str:
    """Return a name as a *key*: in lower case, with no space, hyphen, underscore or apostrophe."""
    return re.sub(r"[\s_'’-]", "", name.lower())


class CollectionEntry(NamedTuple):
    """A CollectionEntry describes one pattern file in a user's folder or zip.

    `full_name` starts with the collection, as in `lifewiki/snark`. `name` is only its last part,
    unless another pattern has that name already. `size` is the unpacked size in bytes, which is
    estimated for a compressed file.

    Searches look through the last two fields, which have one key on each line. `name_keys` is for
    the file's name and title, and `search_keys` adds its path, rule and comments.
    """

    name: str
    full_name: str
    path: str
    size: int
    title: str
    rule: str
    description: str
    name_keys: str
    search_keys: str

    @property
    def kind(self) -> str:
        """The kind under which it is listed. A built-in pattern has a kind such as "gun"."""
        return "file"
