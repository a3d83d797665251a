"""CuPy and JAX arrays that lie on the mock GPU, whose memory is really main memory."""

from types import SimpleNamespace

import numpy as np

from conwaylab.engines.gpu import frameworks


def mock_cupy(mock):
    """Return as much of CuPy as `evolve` uses. Every new array is on the current device."""
    current = []

    class Device(SimpleNamespace):
        def __enter__(self):
            current.append(self)

        def __exit__(self, *error):
            current.pop()

    current.append(Device(id=0))

    class ndarray(np.ndarray):
        def __array_finalize__(self, source):
            self._device = current[-1]

        @property
        def device(self):
            return self._device

        @property
        def data(self):
            mock.blocks[self.ctypes.data] = self
            return SimpleNamespace(ptr=self.ctypes.data)

        def get(self):
            return np.array(self)

    def empty(shape, dtype):
        if np.prod(shape) > mock.capacity:
            raise MemoryError(f"Out of memory allocating {np.prod(shape):,} bytes")
        return np.full(shape, 0xA5, dtype).view(ndarray)

    cuda = SimpleNamespace(
        Device=lambda number: Device(id=number), get_current_stream=lambda: SimpleNamespace(ptr=77)
    )
    return SimpleNamespace(
        ndarray=ndarray, empty=empty, asarray=lambda a: np.array(a).view(ndarray), cuda=cuda
    )


def put_jax_on_mock(jax, mock, monkeypatch):
    """Make the real JAX's CPU pass for the mock GPU, and return a function that uploads to it."""
    cpu = jax.devices("cpu")[0]
    array_class = type(jax.device_put(0, cpu))

    def register(array, address_of=array_class.unsafe_buffer_pointer):
        mock.blocks[address_of(array)] = array
        return address_of(array)

    monkeypatch.setattr(array_class, "unsafe_buffer_pointer", register)
    monkeypatch.setattr(frameworks, "_is_nvidia_gpu", lambda device: True)
    return lambda cells: jax.device_put(cells, cpu)
