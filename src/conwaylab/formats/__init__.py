"""Pattern files: any file in, a Document out, and back."""

from conwaylab.formats.header import Hints
from conwaylab.formats.reading import read, read_file, read_stream
from conwaylab.formats.writing import FORMATS, SUFFIXES, compressed, write

__all__ = [
    "FORMATS",
    "SUFFIXES",
    "Hints",
    "compressed",
    "read",
    "read_file",
    "read_stream",
    "write",
]
