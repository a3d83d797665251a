"""Pattern files: any text in, a Document out, and back."""

from conwaylab.formats.reading import read, read_file, read_stream
from conwaylab.formats.writing import FORMATS, format_for, write, write_file

__all__ = ["FORMATS", "format_for", "read", "read_file", "read_stream", "write", "write_file"]
