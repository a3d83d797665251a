"""One interface to *foreign* arrays: those of PyTorch, CuPy and JAX.

None of those frameworks is imported here. A caller who has such an array has imported it already.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from conwaylab.core.bitmap import States
from conwaylab.core.errors import DoesNotFit, LifeError, quoted

# The frameworks have no one class of error for a full device, so it is known by these words.
_OUT_OF_MEMORY = re.compile("out of memory|RESOURCE_EXHAUSTED|can't allocate memory", re.IGNORECASE)


class ForeignArray:
    """A ForeignArray wraps a caller's array, together with the `module` of its framework.

    Its conversions use NumPy's interface, and a subclass overrides those in which it differs.
    """

    def __init__(self, module: Any, array: Any) -> None:
        self.module = module
        self.array = array
        self.shape: tuple[int, ...] = tuple(array.shape)
        self.type_name = str(array.dtype).rpartition(".")[2]

    @property
    def item_bytes(self) -> int:
        """The size of one cell. The name of every type but bool gives its number of bits."""
        bits = re.search("[0-9]+", self.type_name)
        return max(int(bits[0]) // 8, 1) if bits else 1

    @contextmanager
    def computing(self) -> Iterator[None]:
        """Return the context that every operation on this framework's arrays needs.

        In it they run at once, on the array's own device. A full device raises DoesNotFit.
        """
        try:
            with self._framework_context():
                yield
        except (MemoryError, RuntimeError, ValueError) as error:
            if isinstance(error, LifeError) or not _OUT_OF_MEMORY.search(str(error)):
                raise
            raise DoesNotFit(f"the array's device is full: {quoted(error, 120)}") from None

    def as_bytes(self) -> Any:
        """Return the cells as contiguous uint8, copying them only if need be.

        Raise LifeError for any value that is not a whole number from 0 to 255.
        """
        if not self.type_name.startswith(("bool", "int", "uint", "float", "bfloat")):
            raise LifeError(f"cells must be bool, integer or float, not {self.type_name}")
        with self.computing():
            cells = self._cast(self.array, "uint8")
            if self.type_name in ("bool", "uint8"):
                return cells
            if self.type_name.startswith("int") and self.item_bytes == 1:
                # Converting to uint8 and back would not change such a type's negative values.
                is_wrong = self.array < 0
            else:
                is_wrong = self._cast(cells, self.type_name) != self.array
            if is_wrong.any():
                raise LifeError(f"cell state {self._select(is_wrong)[0].item()} is out of range")
            return cells

    def cast(self, array: Any, type_name: str) -> Any:
        """Return one of this framework's arrays as a contiguous array of the named type."""
        with self.computing():
            return self._cast(array, type_name)

    def to_host(self, cells: Any) -> States:
        """Return one of this framework's arrays as a NumPy array."""
        return np.asarray(cells)

    def from_host(self, cells: States, type_name: str) -> Any:
        """Return a NumPy array as one of this framework's, on the same device as `array`."""
        with self.computing():
            return self._cast(self._upload(cells), type_name)

    def _framework_context(self) -> Any:
        """Return the context manager, if any, that `computing` needs from this framework."""
        return nullcontext()

    def _cast(self, array: Any, type_name: str) -> Any:
        return array.astype(type_name)

    def _select(self, mask: Any) -> Any:
        return self.array[mask]

    def _upload(self, cells: States) -> Any:
        return self.module.asarray(cells)


class TorchArray(ForeignArray):
    """A TorchArray wraps a dense PyTorch tensor, detached from any gradients."""

    def __init__(self, module: Any, array: Any) -> None:
        if array.layout != module.strided or array.is_meta or array.is_nested:
            raise LifeError("conwaylab needs a dense tensor that holds its cells")
        super().__init__(module, array.detach())
        try:
            self.array.data_ptr()
        except RuntimeError:  # Inside a transformation, a tensor has no memory of its own.
            message = "conwaylab cannot be traced: call it outside torch.vmap and torch.func"
            raise LifeError(message) from None

    def to_host(self, cells: Any) -> States:
        return np.asarray(cells.cpu())

    def _cast(self, array: Any, type_name: str) -> Any:
        return array.to(getattr(self.module, type_name)).contiguous()

    def _upload(self, cells: States) -> Any:
        return self.module.from_numpy(cells).to(self.array.device)


class CuPyArray(ForeignArray):
    """A CuPyArray wraps a CuPy array, which is always on a GPU."""

    def to_host(self, cells: Any) -> States:
        return np.asarray(cells.get())

    def _framework_context(self) -> Any:
        """CuPy works on the current device, so make the array's device current."""
        return self.array.device

    def _cast(self, array: Any, type_name: str) -> Any:
        return array.astype(type_name, order="C", copy=False)


class JaxArray(ForeignArray):
    """A JaxArray wraps a concrete JAX array, which may be sharded over several devices."""

    def __init__(self, module: Any, array: Any) -> None:
        if isinstance(array, module.core.Tracer):
            raise LifeError("conwaylab cannot be traced: call it outside jax.jit and jax.vmap")
        super().__init__(module, array)

    def _framework_context(self) -> Any:
        """Inside `jax.jit`, JAX would trace even an operation on a concrete array, so stop it."""
        return self.module.ensure_compile_time_eval()

    def _cast(self, array: Any, type_name: str) -> Any:
        return array.astype(type_name).block_until_ready()  # JAX may report an error only then.

    def _select(self, mask: Any) -> Any:
        return self.to_host(self.array)[self.to_host(mask)]  # JAX may refuse to index shards.

    def _upload(self, cells: States) -> Any:
        """Shard the cells as `array` is. Any extra axes come first, and are not sharded."""
        jax, devices = self.module, self.array.devices()
        if len(devices) == 1 or not isinstance(self.array.sharding, jax.sharding.NamedSharding):
            return jax.device_put(cells, next(iter(devices)))
        extra_axes = [None] * (cells.ndim - len(self.shape))
        spec = jax.sharding.PartitionSpec(*extra_axes, *self.array.sharding.spec)
        return jax.device_put(cells, jax.sharding.NamedSharding(self.array.sharding.mesh, spec))


# Each row has a framework's module, the name of its array class, and the wrapper for that class.
_FRAMEWORKS = (
    ("torch", "Tensor", TorchArray),
    ("cupy", "ndarray", CuPyArray),
    ("jax", "Array", JaxArray),
)


def as_foreign(array: object) -> ForeignArray | None:
    """Wrap an array of one of the three frameworks, or return None for anything else."""
    for module_name, class_name, wrapper in _FRAMEWORKS:
        module = sys.modules.get(module_name)
        if module and isinstance(array, getattr(module, class_name, ())):
            return wrapper(module, array)
    return None
