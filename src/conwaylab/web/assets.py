"""The page's HTML, CSS and JavaScript files, which are read once from `static/`."""

from functools import cache
from pathlib import Path

MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}


@cache
def assets() -> dict[str, str]:
    """Return each file's text by its name. Requests look here, so they never reach the disk."""
    paths = Path(__file__).with_name("static").iterdir()
    return {path.name: path.read_text("utf-8") for path in paths if path.suffix in MEDIA_TYPES}
