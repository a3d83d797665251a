"""Layers, of which a script may have ten. Each has a universe, a selection and a view."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.rule import Colour
from conwaylab.player.viewport import Viewport
from conwaylab.scripting.algorithms import Algorithm
from conwaylab.scripting.universe import Universe

MAX_LAYERS = 10
UNTITLED = "untitled"


class StartingPoint(NamedTuple):
    """A StartingPoint holds what `reset` restores."""

    document: Document
    algorithm: Algorithm
    base: int
    exponent: int
    selection: Rect | None
    name: str
    view: Viewport


@dataclass
class LayerContents:
    """LayerContents are all that a layer shares with its clones.

    `start` is None while the universe is at its starting generation, since the cells may yet be
    edited there. A step is `base` to the power of `exponent` generations. `colours` has only those
    that the script has set. `path` and `comments` belong to the file that was last opened or saved.
    """

    universe: Universe
    algorithm: Algorithm
    base: int
    exponent: int = 0
    selection: Rect | None = None
    start: StartingPoint | None = None
    colours: dict[int, Colour] = field(default_factory=dict)
    path: str = ""
    comments: tuple[str, ...] = ()

    def use_algorithm(self, algorithm: Algorithm) -> None:
        """Change to an algorithm, with its default step and colours."""
        self.algorithm, self.base, self.exponent = algorithm, algorithm.base, 0
        self.colours = {}

    def forget_pattern(self) -> None:
        """Drop the settings that end when a new pattern is made or opened."""
        self.use_algorithm(self.algorithm)
        self.selection = self.start = None
        self.path, self.comments = "", ()

    def copy(self) -> "LayerContents":
        """Return the same contents in a universe of their own."""
        universe = Universe(self.universe.document())
        return replace(self, universe=universe, colours=dict(self.colours))


@dataclass
class Layer:
    """A Layer shows some contents. `options` has only those that the script has set.

    `view` is shared with starting points and other layers, so change a copy of it.
    """

    contents: LayerContents
    view: Viewport
    name: str = UNTITLED
    cursor: str = "Draw"
    options: dict[str, int] = field(default_factory=dict)

    def starting_point(self, document: Document) -> StartingPoint:
        """Return the starting point that has this document, and the layer's present settings."""
        contents = self.contents
        return StartingPoint(
            document, contents.algorithm, contents.base, contents.exponent, contents.selection,
            self.name, self.view,
        )  # fmt: skip

    def run(self, generations: int) -> None:
        """Advance the cells. As in Golly, an empty universe stays at its generation."""
        contents, universe = self.contents, self.contents.universe
        if generations > 0 and universe.population:
            contents.start = contents.start or self.starting_point(universe.document())
            universe.run(generations)

    def reset(self, restores_view: bool) -> None:
        """Go back to the starting point, unless the layer is at its generation already."""
        contents = self.contents
        if not (start := contents.start):
            return
        universe = contents.universe
        if (start.algorithm, start.document.rule) != (contents.algorithm, universe.rule):
            contents.use_algorithm(start.algorithm)
        universe.load(start.document)
        contents.base, contents.exponent = start.base, start.exponent
        contents.selection, contents.start = start.selection, None
        self.name = start.name
        if restores_view:
            self.view = start.view
