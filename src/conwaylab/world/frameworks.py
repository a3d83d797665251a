"""The arrays of PyTorch, CuPy and JAX. None is imported here unless the caller has done so."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np

from conwaylab.core.bitmap import States
from conwaylab.core.errors import DoesNotFit, LifeError


class Foreign(ABC):
    """A caller's array. New arrays are made beside it, by its own framework's allocator."""

    # The NVIDIA card that it is on, and the caller's stream there, if the framework shows one.
    card: int | None = None
    stream: int | None = None

    def __init__(self, module: Any, array: Any) -> None:
        self.module, self.array = module, array
        self.shape: tuple[int, ...] = tuple(array.shape)
        self.type_name = str(array.dtype).rpartition(".")[2]

    def as_bytes(self) -> Any:
        """Contiguous uint8, which is the array itself if it can be."""
        if not self.type_name.startswith(("bool", "int", "uint", "float", "bfloat")):
            raise LifeError(f"cells must be bool, integer or float, not {self.type_name}")
        cells = self.cast(self.array, "uint8")
        if self.type_name not in ("bool", "uint8"):
            is_wrong = self.restored(cells) != self.array
            if self.type_name == "int8":  # the only type whose negatives come back unchanged
                is_wrong = self.array < 0
            if is_wrong.any():
                raise LifeError(f"cell state {self.array[is_wrong][0].item()} is out of range")
        return cells

    def restored(self, cells: Any) -> Any:
        return self.cast(cells, self.type_name)

    @contextmanager
    def working(self) -> Iterator[None]:
        """A block in which new arrays go to the array's own device."""
        try:
            with self._own_device():
                yield
        except (RuntimeError, MemoryError) as error:
            if self.card is not None and "out of memory" in str(error).lower():
                raise DoesNotFit("the GPU is full: it has no room for the result") from None
            raise

    def _own_device(self) -> AbstractContextManager[object]:
        return nullcontext()

    @abstractmethod
    def cast(self, array: Any, type_name: str) -> Any:
        """The result is contiguous."""

    @abstractmethod
    def empty(self, shape: tuple[int, ...]) -> Any:
        """Of uint8."""

    @abstractmethod
    def address(self, array: Any) -> int: ...

    @abstractmethod
    def to_host(self, cells: Any) -> States: ...

    @abstractmethod
    def from_host(self, cells: States) -> Any: ...


class _Torch(Foreign):
    def __init__(self, module: Any, array: Any) -> None:
        if array.layout != module.strided or array.is_meta:
            raise LifeError("evolve needs a dense tensor that holds its cells")
        super().__init__(module, array.detach())
        if array.is_cuda and not module.version.hip:
            self.card = array.device.index
            self.stream = module.cuda.current_stream(self.card).cuda_stream

    def cast(self, array: Any, type_name: str) -> Any:
        return array.to(getattr(self.module, type_name)).contiguous()

    def empty(self, shape: tuple[int, ...]) -> Any:
        return self.array.new_empty(shape, dtype=self.module.uint8)

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def to_host(self, cells: Any) -> States:
        return np.asarray(cells.cpu())

    def from_host(self, cells: States) -> Any:
        return self.module.from_numpy(cells).to(self.array.device)


class _CuPy(Foreign):
    def __init__(self, module: Any, array: Any) -> None:
        super().__init__(module, array)
        with array.device:
            self.card, self.stream = array.device.id, module.cuda.get_current_stream().ptr

    def _own_device(self) -> AbstractContextManager[object]:
        device: AbstractContextManager[object] = self.array.device
        return device

    def cast(self, array: Any, type_name: str) -> Any:
        return array.astype(type_name, order="C", copy=False)

    def empty(self, shape: tuple[int, ...]) -> Any:
        return self.module.empty(shape, "uint8")

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def to_host(self, cells: Any) -> States:
        return np.asarray(cells.get())

    def from_host(self, cells: States) -> Any:
        return self.module.asarray(cells)


class _Jax(Foreign):
    """JAX shows no stream. So its work is waited for, and ours is done when `evolve` returns."""

    def __init__(self, module: Any, array: Any) -> None:
        if isinstance(array, module.core.Tracer):
            raise LifeError("evolve cannot be traced: call it outside jax.jit and jax.vmap")
        super().__init__(module, array)
        self._device, *others = array.devices()
        if not others and "cuda" in self._device.client.platform_version.lower():
            self.card = self._device.local_hardware_id

    def cast(self, array: Any, type_name: str) -> Any:
        return array.astype(type_name)

    def empty(self, shape: tuple[int, ...]) -> Any:
        return self.module.numpy.zeros(shape, "uint8", device=self._device)

    def address(self, array: Any) -> int:
        return int(array.block_until_ready().unsafe_buffer_pointer())

    def to_host(self, cells: Any) -> States:
        return np.asarray(cells)

    def from_host(self, cells: States) -> Any:
        return self.module.device_put(cells, self._device)


_KINDS = ("torch", "Tensor", _Torch), ("cupy", "ndarray", _CuPy), ("jax", "Array", _Jax)


def as_foreign(array: object) -> Foreign | None:
    for name, class_name, kind in _KINDS:
        if (module := sys.modules.get(name)) and isinstance(array, getattr(module, class_name, ())):
            return kind(module, array)
    return None
