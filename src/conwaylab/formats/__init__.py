"""Reading and writing pattern files: bytes or text become a Document, and back.

Start at `reading.py`, which decompresses the input, asks `detection.py` for its format, and calls
that format's reader. A reader collects the rule, board and comments in a `header.Header`, and large
ones gather their cells in a `PatternBuilder`. `writing.py` lists the formats that can be written,
and `output.py` has what their writers share. `prose/` deals with comments and any other text around
the cells, none of which a reader may skip. `symbols.py` has the characters that stand for cells.

`macrocell.py`, `lif.py` (Life 1.05, Life 1.06 and Xlife), `npy.py` and `apgcode.py` handle those
formats. The rest belong to four families: `run_length/` (RLE, MCell and dblife), `text_grids/` (a
symbol for every cell), `pairs/` (lists of coordinates) and `pictures/` (images).
"""

from conwaylab.formats.header import Hints
from conwaylab.formats.reading import read, read_file, read_stream, read_zip_member
from conwaylab.formats.writing import FORMATS, SUFFIXES, write

__all__ = [
    "FORMATS",
    "SUFFIXES",
    "Hints",
    "read",
    "read_file",
    "read_stream",
    "read_zip_member",
    "write",
]
