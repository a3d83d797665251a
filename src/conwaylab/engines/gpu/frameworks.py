"""Stepping a PyTorch, CuPy or JAX array on the NVIDIA GPU where it already lies.

The result and the workspace come from the framework's own allocator, and the work is queued on the
caller's CUDA stream. This module is imported at start-up, so it imports the driver and the compiler
only when an array is stepped.
"""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

from conwaylab.core.bitmap import States
from conwaylab.engines.foreign import CuPyArray, ForeignArray, JaxArray, TorchArray
from conwaylab.engines.gpu.layout import layout_of
from conwaylab.engines.protocol import EngineSetup


class CudaArray(NamedTuple):
    """This class implements `engines.protocol.DeviceArray` for a framework's array on a GPU."""

    foreign: ForeignArray
    device_number: int
    stream: int | None  # the caller's stream, if the framework reveals it
    allocate: Callable[[tuple[int, ...]], Any]  # returns a new uint8 array of this shape
    address_of: Callable[[Any], int]  # returns the GPU address of one of the framework's arrays

    def step(self, cells: Any, setup: EngineSetup, frames: range, shape: tuple[int, ...]) -> Any:
        from conwaylab.engines.gpu import array_stepping, boards, driver, plan

        layout = layout_of(setup, boards=prod(cells.shape[:-2]))
        with self.foreign.computing():
            result = self.allocate(shape)
            workspace = self.allocate((2 * layout.nbytes,))  # It holds two buffers to step between.
            cells_at, result_at, workspace_at = map(self.address_of, (cells, result, workspace))
        with driver.on_gpu(self.device_number, self.stream) as stream:
            job = plan.SteppingJob.for_setup(stream.gpu, setup, layout.boards)
            packed = boards.GpuBoards(stream, layout, workspace_at)
            is_trusted = self.foreign.type_name == "bool"
            if not packed.pack(cells_at, setup.rule.states, is_trusted):
                return None
            for n, stepped in enumerate(array_stepping.step_to_frames(job, packed, frames)):
                stepped.unpack(result_at + n * prod(cells.shape))
        return result

    def step_host_array(self, boards: States, frames: range, setup: EngineSetup) -> States:
        cells = self.foreign.from_host(boards, "uint8")
        return self.foreign.to_host(self.step(cells, setup, frames, (len(frames), *boards.shape)))


def as_cuda_array(foreign: ForeignArray) -> CudaArray | None:
    """Return a way to step the array where it lies, or None if it is not on a single NVIDIA GPU."""
    module, array = foreign.module, foreign.array
    if isinstance(foreign, TorchArray) and array.is_cuda and not module.version.hip:
        return CudaArray(
            foreign,
            array.device.index,
            module.cuda.current_stream(array.device.index).cuda_stream,
            allocate=lambda shape: array.new_empty(shape, dtype=module.uint8),
            address_of=lambda tensor: int(tensor.data_ptr()),
        )
    if isinstance(foreign, CuPyArray):
        with array.device:
            stream = module.cuda.get_current_stream().ptr
        return CudaArray(
            foreign,
            array.device.id,
            stream,
            allocate=lambda shape: module.empty(shape, "uint8"),
            address_of=lambda each: int(each.data.ptr),
        )
    if isinstance(foreign, JaxArray) and len(array.devices()) == 1:
        (device,) = array.devices()
        if _is_nvidia_gpu(device):
            # JAX reveals no stream, so we wait for its work, and finish ours before returning.
            return CudaArray(
                foreign,
                device.local_hardware_id,
                stream=None,
                allocate=lambda shape: module.numpy.zeros(shape, "uint8", device=device),
                address_of=lambda each: int(each.block_until_ready().unsafe_buffer_pointer()),
            )
    return None


def _is_nvidia_gpu(jax_device: Any) -> bool:
    return "cuda" in jax_device.client.platform_version.lower()
