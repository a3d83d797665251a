"""Decodes a picture into an array of pixels, and measures the differences between colours.

The array is indexed by [channel, row, column]. A grey picture has one channel, an opaque one has
red, green and blue, and any other has opacity as a fourth. Colours are premultiplied by their
opacity, so all fully transparent pixels are equal.
"""

import io
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.memory import require_memory
from conwaylab.formats.header import Header

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]

# Pillow is asked for these alone, since some of its other readers start programs.
_FORMATS = "PNG", "GIF", "JPEG", "BMP", "PPM", "TIFF", "WEBP"


def decode(data: bytes, header: Header) -> Pixels:
    """Return the pixels of the picture's first frame."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            file = Image.open(io.BytesIO(data), formats=_FORMATS)
            if file.width * file.height > limits.IMAGE_PIXELS:
                raise Image.DecompressionBombError
            require_memory(24 * file.width * file.height, "reading the picture")
            if getattr(file, "is_animated", False):
                header.notices.append("the picture has several frames: read only the first")
            ImageOps.exif_transpose(file, in_place=True)
            return _channels(file)
    except Image.DecompressionBombError:
        cause = f"the picture is past the limit of {limits.IMAGE_PIXELS:,} pixels"
        raise LifeError(cause) from None
    except (LifeError, MemoryError):
        raise
    except Exception:  # Each of Pillow's readers has errors of its own.
        raise LifeError("the picture is damaged or cut short") from None


def _channels(image: "Image") -> Pixels:
    """Return the image's pixels, in as few channels as hold them."""
    if image.mode.startswith(("I", "F")):  # These modes are greys of more than 8 bits.
        greys = np.nan_to_num(np.array(image, np.float64), copy=False, posinf=1e39, neginf=-1e39)
        greys -= greys.min()
        greys *= 255 / (greys.max() or 1)
        return greys.round(out=greys).astype(np.uint8)[None]
    if image.has_transparency_data:
        image = image.convert("RGBA").convert("RGBa")
    elif image.mode != "RGB":
        image = image.convert("L" if image.mode in ("1", "L") else "RGB")
    channels = [np.asarray(channel) for channel in image.split()]
    if len(channels) == 4 and channels[3].min() == 255:
        channels.pop()
    if len(channels) == 3 and all(np.array_equal(channels[0], other) for other in channels[1:]):
        del channels[1:]
    return np.stack(channels)


def difference(first: Pixels, second: Pixels) -> Pixels:
    """Return how far apart colours are, which is their largest difference in any channel."""
    largest: Any = None
    for one, other in zip(first, second, strict=True):
        gap = np.maximum(one, other)
        gap -= np.minimum(one, other)
        largest = gap if largest is None else np.maximum(largest, gap)
    return np.asarray(largest)


def contrast(pixels: Pixels) -> int:
    """Return the largest difference between any two of the colours."""
    return max(int(channel.max()) - int(channel.min()) for channel in pixels)


def horizontal_steps(pixels: Pixels) -> Pixels:
    """Return the difference between each pixel and the next one to its right."""
    return difference(pixels[:, :, :-1], pixels[:, :, 1:])


def transposed(pixels: Pixels) -> Pixels:
    """Return a view of the pixels with rows and columns exchanged."""
    return pixels.transpose(0, 2, 1)


def median_colour(pixels: Pixels) -> Pixels:
    """Return the median of each channel, by [channel, 1]."""
    return np.asarray(np.median(pixels, axis=(1, 2)), np.uint8)[:, None]
