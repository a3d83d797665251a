"""Replies that take time to make: the library, downloads, and what the side panel shows."""

from __future__ import annotations

import base64
import time
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from conwaylab import formats
from conwaylab.analysis.reporting import rule_note
from conwaylab.catalog import lookup
from conwaylab.catalog.entries import CollectionEntry
from conwaylab.catalog.sources import resolve
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule
from conwaylab.formats.apgcode import is_apgcode
from conwaylab.player.recent_works import Summary
from conwaylab.render.animation import gif_bytes
from conwaylab.render.image import png_bytes, thumbnail_png
from conwaylab.render.painter import Crop
from conwaylab.web.client import Reply
from conwaylab.world.world import world_of

if TYPE_CHECKING:
    from conwaylab.analysis.census import Census
    from conwaylab.analysis.identify import Identity

DOWNLOADS = ("rle", "mc", "png", "gif")
_CENSUS_ROWS = 200
_LIBRARY_FILES = 100  # in one reply
_DRAWING_SECONDS = 0.05
_LARGEST_DRAWN_FILE = 2 << 20
_MOST_FILE_PICTURES = 4096

_file_pictures: dict[CollectionEntry, str] = {}


@lru_cache(1024)
def _thumbnail(source: str, rule: Rule | None = None) -> str:
    """A data address for a picture of a built-in name or an apgcode, or "" if it has no cells."""
    try:
        return _picture(resolve(source, rule))
    except LifeError:
        return ""


@lru_cache(256)
def _picture(document: Document) -> str:
    picture = thumbnail_png(document.pattern, document.rule, side=128)
    return f"data:image/png;base64,{base64.b64encode(picture).decode()}"


def library(words: str) -> Reply:
    """Files are drawn for only a moment. If that leaves any, the page asks again."""
    rows, files, is_whole = [], 0, True
    found, deadline = lookup.find(words), 0.0
    for entry in found:
        if not isinstance(entry, CollectionEntry):
            name, note, picture = entry.name, entry.kind, _thumbnail(entry.name)
        elif (files := files + 1) <= _LIBRARY_FILES:
            name = note = entry.full_name
            deadline = deadline or time.perf_counter() + _DRAWING_SECONDS
            if entry not in _file_pictures and time.perf_counter() < deadline:
                _draw_file(entry)
            picture, is_whole = _file_pictures.get(entry, ""), is_whole and entry in _file_pictures
        else:
            continue
        note = note if entry.rule == "B3/S23" else f"{note}, {entry.rule}"
        card = {"name": name, "title": entry.title, "note": note, "description": entry.description}
        rows.append(card | {"picture": picture})
    more = max(files - _LIBRARY_FILES, 0)
    return {"type": "library", "words": words, "rows": rows, "more": more, "whole": is_whole}, b""


def _draw_file(entry: CollectionEntry) -> None:
    if len(_file_pictures) > _MOST_FILE_PICTURES:
        _file_pictures.clear()
    picture = ""
    with suppress(LifeError):
        if entry.size <= _LARGEST_DRAWN_FILE:
            picture = _picture.__wrapped__(formats.read_file(entry.path))
    _file_pictures[entry] = picture


def work_card(work: Summary) -> dict[str, str]:
    return {
        "name": work.name,
        "title": work.time,
        "note": "",
        "description": work.description,
        "picture": _picture(work.thumbnail),
    }


def download(document: Document, format: str, generations: int, crop: Crop | None) -> Reply:
    notices: list[str] = []
    if format == "png":
        data = png_bytes(document, crop=crop)
    elif format == "gif":
        data = gif_bytes(world_of(document), generations, crop=crop)
    else:
        data, notices = formats.write(document, format)
    return {"type": "download", "name": f"life.{format}", "text": "; ".join(notices)}, data


def identity(found: Identity, rule: Rule) -> Reply:
    picture = _thumbnail(found.apgcode, rule) if found.apgcode else ""
    return {"type": "analysis", "text": str(found), "picture": picture, "rows": []}, b""


def census(found: Census, rule: Rule) -> Reply:
    """A card has no name if there are no cells to place."""
    rows = [
        {
            "name": code if is_apgcode(code) else "",
            "title": found.names.get(code, code),
            "note": f"× {count:,}",
            "description": code,
            "picture": _thumbnail(code, rule) if is_apgcode(code) else "",
        }
        for code, count in list(found.objects.items())[:_CENSUS_ROWS]
    ]
    total = sum(found.objects.values())
    text = f"{total:,} object{'s' * (total != 1)} at generation {found.generation:,}"
    text += rule_note(found.rule)
    if len(found.objects) > len(rows):
        text += f". These are the commonest {len(rows)} of {len(found.objects):,} kinds."
    return {"type": "analysis", "text": text, "picture": "", "rows": rows}, b""
