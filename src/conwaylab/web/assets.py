"""The page's files."""

from functools import cache
from pathlib import Path

MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}


@cache
def assets() -> dict[str, str]:
    """Every file's text by its name. Requests look names up here, and never reach the disk."""
    folder = Path(__file__).with_name("static")
    return {
        path.name: path.read_text("utf-8")
        for path in folder.iterdir()
        if path.suffix in MEDIA_TYPES
    }
