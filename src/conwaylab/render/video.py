"""Writes MP4 videos by piping raw frames to FFmpeg."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from conwaylab.core.errors import LifeError, RunError, printable
from conwaylab.render.painter import Pixels


def find_ffmpeg() -> str:
    """Return the path of FFmpeg, or raise LifeError if the video extra is not installed."""
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        return str(get_ffmpeg_exe())
    except (ImportError, RuntimeError):
        raise LifeError("an .mp4 needs the video extra: pip install 'conwaylab[video]'") from None


def write_mp4(
    file: BinaryIO, size: tuple[int, int], palette: bytes, frames: Iterable[Pixels], fps: float
) -> None:
    """Encode frames of palette indices as H.264, and write the MP4 to `file`."""
    colours = np.frombuffer(palette, np.uint8).reshape(-1, 3)
    width, height = (side + side % 2 for side in size)  # Video players need even sides.
    input_options = f"-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -"
    output_options = "-c:v libx264 -pix_fmt yuv420p -crf 18 -preset veryfast -movflags +faststart"
    # FFmpeg seeks back to write the start of the file last, so it cannot write to a pipe.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        temporary = Path(folder, "draft.mp4")
        command = [find_ffmpeg(), *input_options.split(), *output_options.split(), str(temporary)]
        # FFmpeg gets its own session, so that a second Ctrl-C cannot cut the video short.
        encoder = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        )
        with suppress(OSError), encoder:  # If FFmpeg stops reading, its log says why.
            assert encoder.stdin
            for pixels in frames:
                padded = np.pad(pixels, ((0, height - size[1]), (0, width - size[0])), "edge")
                encoder.stdin.write(colours.take(padded, 0).tobytes())
        if encoder.wait():
            log.seek(0)
            raise RunError(f"FFmpeg failed: {printable(log.read(200).decode(errors='replace'))}")
        with temporary.open("rb") as video:
            shutil.copyfileobj(video, file)
