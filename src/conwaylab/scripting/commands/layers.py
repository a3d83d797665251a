"""The functions that add, remove, choose and name layers."""

from dataclasses import replace

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.scripting.commands.arguments import as_index, as_string
from conwaylab.scripting.layers import MAX_LAYERS, UNTITLED, Layer, LayerContents
from conwaylab.scripting.universe import NO_CELLS, Universe
from conwaylab.scripting.workspace import Workspace


class LayerCommands:
    """LayerCommands has the functions for layers."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._layers = workspace.layers

    def addlayer(self) -> int:
        """Add an empty layer with the current rule, make it current, and return its index."""
        universe, algorithm = self._workspace.universe, self._workspace.contents.algorithm
        empty = Universe(Document(NO_CELLS, universe.rule, universe.board))
        return self._add(LayerContents(empty, algorithm, algorithm.base), UNTITLED)

    def clone(self) -> int:
        """Add a layer that shares the current universe, make it current, and return its index."""
        return self._add(self._workspace.contents, self._workspace.layer.name)

    def duplicate(self) -> int:
        """Add a copy of the current layer, make it current, and return its index."""
        return self._add(self._workspace.contents.copy(), self._workspace.layer.name)

    def _add(self, contents: LayerContents, name: str) -> int:
        if len(self._layers) == MAX_LAYERS:
            raise LifeError(f"there can be at most {MAX_LAYERS} layers")
        current, index = self._workspace.layer, self.getlayer() + 1
        layer = replace(current, contents=contents, name=name, options=dict(current.options))
        self._layers.insert(index, layer)
        self._workspace.choose_layer(index)
        return index

    def dellayer(self) -> None:
        """Remove the current layer. The one before it becomes current, if there is one."""
        if len(self._layers) == 1:
            raise LifeError("there is only one layer")
        index = self.getlayer()
        del self._layers[index]
        self._workspace.choose_layer(max(index - 1, 0))

    def movelayer(self, fromindex: int, toindex: int) -> None:
        """Move a layer to another index, and make it current."""
        source, target = self._checked(fromindex), self._checked(toindex)
        if source != target:  # Golly then does not even change the current layer.
            self._layers.insert(target, self._layers.pop(source))
            self._workspace.choose_layer(target)

    def setlayer(self, index: int) -> None:
        """Make a layer the current one."""
        self._workspace.choose_layer(self._checked(index))

    def getlayer(self) -> int:
        """Return the current layer's index."""
        return self._workspace.layer_index

    def numlayers(self) -> int:
        """Return the number of layers."""
        return len(self._layers)

    def maxlayers(self) -> int:
        """Return the most layers that there can be."""
        return MAX_LAYERS

    def setname(self, string: str, index: int | None = None) -> None:
        """Name a layer, which by default is the current one. An empty name changes nothing."""
        layer = self._layer_at(index)
        layer.name = as_string(string) or layer.name

    def getname(self, index: int | None = None) -> str:
        """Return the name of a layer, which by default is the current one."""
        return self._layer_at(index).name

    def _layer_at(self, index: int | None) -> Layer:
        return self._workspace.layer if index is None else self._layers[self._checked(index)]

    def _checked(self, index: int) -> int:
        return as_index(index, "a layer's index", len(self._layers))
