"""MP4 files, which FFmpeg encodes."""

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
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        return str(get_ffmpeg_exe())
    except (ImportError, RuntimeError):
        raise LifeError("an .mp4 needs the video extra: pip install 'conwaylab[video]'") from None


def write_mp4(
    file: BinaryIO, size: tuple[int, int], palette: bytes, frames: Iterable[Pixels], fps: float
) -> None:
    colours = np.frombuffer(palette, np.uint8).reshape(-1, 3)
    width, height = (side + side % 2 for side in size)  # as players need
    given = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -"
    wanted = "-c:v libx264 -pix_fmt yuv420p -crf 18 -preset veryfast -movflags +faststart"
    # It goes back to write the start last, so it needs a real file.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        draft = Path(folder, "draft.mp4")
        command = [find_ffmpeg(), "-v", "error", *given.split(), *wanted.split(), str(draft)]
        # In a session of its own, a second Ctrl-C at the terminal cannot cut the film short.
        encoder = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        )
        with suppress(OSError), encoder:  # if it stops reading, its status and log say why
            assert encoder.stdin
            for pixels in frames:
                even = np.pad(pixels, ((0, height - size[1]), (0, width - size[0])), "edge")
                encoder.stdin.write(colours.take(even, 0).tobytes())
        if encoder.wait():
            log.seek(0)
            raise RunError(f"FFmpeg failed: {printable(log.read(200).decode(errors='replace'))}")
        with draft.open("rb") as film:
            shutil.copyfileobj(film, file)
