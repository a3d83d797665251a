"""Decides from the colour of each cell whether it is alive.

The commonest colour is the background. A cell is alive if it is more than half as far from the
background as the furthest cell is. So black, red and green cells on white are all alive, while a
pale highlight among them is dead.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from conwaylab.formats.pictures.pixels import Mask, Pixels, contrast, difference

# A picture of ours that has lost its embedded world is recognised by these brightnesses.
_OWN_LIVE_TONE = 41
_OWN_OTHER_TONES = 226, 255  # These are the grid lines and the dead cells.
_MAX_LISTED_COLOURS = 6

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Classification:
    """A Classification says which cells are alive, and how that was decided.

    `description` completes a notice that ends in "with ...". `unclear_count` is the number of cells
    whose colour is about halfway between dead and alive.
    """

    is_live: Mask
    description: str
    unclear_count: int = 0
    may_be_inverted: bool = False


def classify_diagram(cells: Pixels, line_colour: Pixels | None) -> Classification:
    """Sort a diagram's cells into live and dead, allowing for one that is mostly alive.

    Grid lines are usually faint against the dead cells. So pale lines suggest that light cells are
    dead even if they are the fewer. That decides a small diagram, or one with a light surround.
    """
    usual = classify(cells)
    if usual.is_live.mean() < 0.2:
        return usual
    colours, _ = _count_colours(cells)
    lightest = colours[:, _brightness(colours).argmax()]
    if not usual.is_live[difference(cells, lightest) == 0].all():
        return usual
    is_small = usual.is_live.size <= 64
    if line_colour is None or difference(line_colour, lightest)[0] > contrast(colours) / 3:
        return replace(usual, may_be_inverted=is_small and bool(usual.is_live.mean() > 1 / 3))
    inverted = classify(cells, background=lightest)
    if np.count_nonzero(inverted.is_live[1:-1, 1:-1]) == np.count_nonzero(inverted.is_live):
        return inverted
    return replace(inverted if is_small else usual, may_be_inverted=True)


def classify(cells: Pixels, background: Pixels | None = None) -> Classification:
    """Sort the cells into live and dead. `cells` has one pixel for each."""
    colours, counts = _count_colours(cells)
    tones = _brightness(colours)
    is_own_live = tones == _OWN_LIVE_TONE
    if is_own_live.sum() == 1 and np.isin(tones[~is_own_live], _OWN_OTHER_TONES).all():
        return Classification(
            difference(cells, colours[:, is_own_live]) == 0, "the lighter tone dead"
        )
    if (paper := _paper_on_transparent(cells, colours)) is not None:
        return classify(np.where(cells[3] == 0, paper[:, None, None], cells), background)

    if background is None:
        background = _background(colours, counts)
    distances = difference(colours, background)
    furthest = int(distances.max())
    if counts.sum() < cells[0].size:  # The colours that were counted are only a sample.
        furthest = int(difference(cells, background).max())
    is_live = difference(cells, background) > furthest // 2
    is_live_colour = distances > furthest // 2
    is_unclear = np.abs(distances - furthest / 2) < furthest / 6
    unclear_count = int(counts[is_unclear].sum() * is_live.size / counts.sum())

    noise = furthest // 6 if len(counts) > _MAX_LISTED_COLOURS else furthest // 32
    live = _distinct(colours[:, is_live_colour], noise)
    dead = _distinct(colours[:, ~is_live_colour], noise)
    is_dead_commoner = 2 * counts[is_live_colour].sum() <= counts.sum()
    return Classification(is_live, _describe(live, dead, bool(is_dead_commoner)), unclear_count)


def _count_colours(cells: Pixels) -> tuple[Pixels, Counts]:
    """Return the colours by [channel, colour] and their counts, commonest and then lightest first.

    If there are very many colours, only a sample of the cells is counted.
    """
    from PIL import Image

    mode = {1: "L", 3: "RGB", 4: "RGBA"}[len(cells)]
    image = Image.merge(mode, [Image.fromarray(channel) for channel in cells])
    found = image.getcolors(1 << 16)
    if found is None:
        found = image.resize((256, 256), Image.Resampling.NEAREST).getcolors(1 << 16) or []
    counts = np.array([count for count, _ in found])
    colours = np.array([colour for _, colour in found], np.uint8).reshape(len(found), -1).T
    order = np.lexsort((-_brightness(colours), -counts))
    return colours[:, order], counts[order]


def _brightness(colours: Pixels) -> NDArray[np.float64]:
    """Return the brightness of each colour on a white page, from 0 to 255."""
    tones = colours[0] * 1.0 if len(colours) == 1 else np.dot([0.299, 0.587, 0.114], colours[:3])
    return np.asarray(np.round(tones + (255 - colours[3] if len(colours) == 4 else 0)))


def _paper_on_transparent(cells: Pixels, colours: Pixels) -> Pixels | None:
    """Return the colour that cells are drawn on, if the transparent parts are only a margin."""
    if len(colours) < 4 or colours[3].min() > 0:
        return None
    visible = _distinct(colours[:, colours[3] > 0], contrast(colours) // 6)
    if len(visible) < 2:
        return None
    is_visible = cells[3] > 0
    area = np.count_nonzero(is_visible.any(axis=0)) * np.count_nonzero(is_visible.any(axis=1))
    is_solid = np.count_nonzero(is_visible) >= max(0.8 * area, 16)
    return visible[0] if colours[3, 0] > 0 or is_solid else None


def _background(colours: Pixels, counts: Counts) -> Pixels:
    """Return the commonest colour, unless that would make most of the cells alive."""
    candidates: list[Pixels]
    if len(colours) == 1:  # Greys are divided midway between the lightest and the darkest.
        candidates = [colours.max(axis=1), colours.min(axis=1)]
    else:
        candidates = _distinct(colours, contrast(colours) // 6)
    for candidate in candidates:
        distances = difference(colours, candidate)
        if 2 * counts[distances > distances.max() // 2].sum() <= counts.sum():
            return candidate
    return candidates[0]


def _distinct(colours: Pixels, noise: int) -> list[Pixels]:
    """Return the first few colours that differ from one another by more than `noise`."""
    found: list[Pixels] = []
    while colours.size and len(found) <= _MAX_LISTED_COLOURS:
        found.append(colours[:, 0])
        colours = colours[:, difference(colours, colours[:, 0]) > noise]
    return found


def _describe(live: list[Pixels], dead: list[Pixels], is_dead_commoner: bool) -> str:
    """Return the words that tell the user which colours are dead."""
    if not live:
        return "every cell dead"
    if len(live) > 1 or len(dead) > 1 or not is_dead_commoner:
        return f"{_names(live)} alive and {_names(dead)} dead"
    live_tone, dead_tone = _brightness(np.stack([live[0], dead[0]], axis=1))
    is_opaque = len(dead[0]) < 4 or min(live[0][3], dead[0][3]) == 255
    if is_opaque and abs(live_tone - dead_tone) > difference(live[0][:, None], dead[0])[0] / 4:
        return f"the commoner, {'lighter' if dead_tone > live_tone else 'darker'} tone dead"
    return f"the commoner colour, {_names(dead)}, dead"


def _names(colours: list[Pixels]) -> str:
    """Return a list such as "#000000, #ff000080, transparent"."""
    names = []
    for colour in colours[:_MAX_LISTED_COLOURS]:
        opacity = int(colour[3]) if len(colour) == 4 else 255
        if opacity == 0:
            names.append("transparent")
            continue
        digits = bytes(255 * int(value) // opacity for value in np.resize(colour, 3)).hex()
        names.append(f"#{digits}" if opacity == 255 else f"#{digits}{opacity:02x}")
    return ", ".join(names) + (" and others" if len(colours) > _MAX_LISTED_COLOURS else "")
