"""Comments that remember how their file marked them.

A world's comments are strings without their marks, so RLE's `#N Glider` is just `Glider`. Any
string will do as a comment. A Comment is one that can also be written back as it was found.
"""

from typing import Any, Self

from conwaylab import pickling


class Comment(str):
    """A Comment is the text of one comment line, and equals that text.

    `prefix` is what stood before the text, such as `#N ` for a name or `!Author: `. `follows_cells`
    says that the line came after RLE's closing `!`, where it needs no prefix.
    """

    prefix: str
    follows_cells: bool

    def __new__(cls, text: str, prefix: str, follows_cells: bool = False) -> Self:
        comment = super().__new__(cls, text)
        comment.prefix = prefix
        comment.follows_cells = follows_cells
        return comment

    def __reduce__(self) -> tuple[Any, ...]:
        return pickling.load, ("comment", str(self), self.prefix, self.follows_cells)
