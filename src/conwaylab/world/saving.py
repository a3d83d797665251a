"""Writing a world to a file."""

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.files import file_name
from conwaylab.system.files import StrPath


def save_document(
    document: Document, path: StrPath, format: str | None = None, cell_size: int | None = None
) -> list[str]:
    """Write a pattern file or a PNG, and return what it could not hold."""
    name = file_name(path)
    if format is not None and not isinstance(format, str):
        raise LifeError(f"a format is a name like 'rle', not {quoted(format)}")
    if format == "png" or (format is None and name.lower().endswith(".png")):
        from conwaylab.render.image import save_png

        save_png(document, path, cell_size)
        return []
    from conwaylab.formats import write_file

    return write_file(document, path, format)
