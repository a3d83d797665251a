"""NumPy's `.npy` files, as `np.save("blinker.npy", [[0, 0, 0], [1, 1, 1], [0, 0, 0]])` writes.

The array holds cell states by [row, column], or else pairs of coordinates if the caller says so.
An array of Python objects is refused, because loading it would need pickle.
"""

import io
import re
import warnings
from dataclasses import replace

import numpy as np

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import with_advice
from conwaylab.core.operations.conversions import from_cells
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.arrays import as_states_allowing_floats
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats.header import Header
from conwaylab.formats.text_grids.rows import area_to_write

MAGIC = b"\x93NUMPY"
# After ten bytes comes a header of one line, in which '|O' is the type of Python objects.
_OBJECT_HEADER = re.compile(rb"(?s:.{10}).*'\|O'")


def read(data: bytes, header: Header) -> Document:
    """Read an array as a board with dead edges, or as coordinates if the hints say so."""
    require_memory(4 * len(data), "reading the array")
    try:
        with warnings.catch_warnings(action="ignore"):
            array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception:  # The header is a Python literal, which can be wrong in many ways.
        if _OBJECT_HEADER.match(data):
            raise LifeError("the array holds Python objects: save one of numbers") from None
        raise LifeError("the .npy file is damaged or cut short") from None
    array = array.squeeze() if array.ndim > 2 else array
    if array.ndim != 2 or not array.size:
        shape = "x".join(map(str, array.shape)) or "one number"
        raise LifeError(f"the array is {shape}, but a board has rows and columns and nothing else")
    if header.hints.pairs:
        if array.shape[1] != 2 or array.dtype.kind not in "iu":
            raise LifeError("coordinates are an array of integers with two columns")
        columns = array.astype(object).T
        x, y = columns[::-1] if header.hints.pairs == "row-col" else columns
        return replace(header.document(from_cells(x, y)), has_absolute_positions=True)
    pattern = Pattern.from_numpy(as_states_allowing_floats(array))
    if (state := highest_state(pattern)) >= header.states:
        python = "give a rule= that has it"
        command = "give a --rule that has it"
        if array.shape[1] == 2:
            python += ", or give pairs= to load() or loads() for coordinates"
            command += ", or --pairs for coordinates"
        cause = header.bad_state_message(state)
        raise LifeError(with_advice(cause, python=python, command=command))
    return header.document(pattern, grid_size=(array.shape[1], array.shape[0]))


def write(document: Document) -> bytes:
    """Return a `.npy` file of the states on a finite board, or within the pattern's bounds."""
    area = area_to_write(document)
    if area.width * area.height > limits.FILE_BYTES:
        raise too_large_for_format("a NumPy array")
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(document.pattern.to_numpy(area)))
    return file.getvalue()
