"""Finds how the cells of a diagram are spaced along one axis.

In a diagram the colour changes mostly at the boundaries of cells. So the edge profile, which is the
amount of change between each column of pixels and the next, has peaks at regular intervals. Its
Fourier transform gives their period and phase, even if the period is not a whole number of pixels.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conwaylab.formats.pictures.pixels import Pixels, horizontal_steps

Profile = NDArray[np.float64]

_MIN_PITCH = 3.8  # A lattice of blocks at one pixel a cell looks like a grid with a pitch of 3.
_MIN_AMPLITUDE = 0.2  # Edges that all lie exactly on a grid give an amplitude of 1.
_OVERSAMPLING = 16  # This keeps the error in the pitch within 1/32 of a cell across the picture.
_MAX_SPACINGS = 4


@dataclass(frozen=True)
class Spacing:
    """A Spacing puts a boundary between cells at `offset` pixels, and at every `pitch` from there.

    `score` ranks the spacings of one profile, and is higher for a better fit.
    """

    pitch: float
    offset: float = 0
    score: float = 0

    def centres(self, length: int) -> NDArray[np.float64]:
        """Return the centres of the cells that have over a third of their width within `length`."""
        overhang = self.pitch / 6 - 0.5
        first = (self.offset + self.pitch / 2 + overhang) % self.pitch - overhang
        return np.arange(first, length + overhang, self.pitch)


def edge_profile(pixels: Pixels, full_contrast: int) -> Profile:
    """Return the amount of change between each column of pixels and the next.

    Large steps are capped, so that faint grid lines count for nearly as much as live cells do.
    """
    steps = horizontal_steps(pixels)
    np.clip(steps, np.uint8(0), np.uint8(max(full_contrast // 4, 1)), out=steps)
    return np.asarray(steps.sum(axis=0, dtype=np.uint32), np.float64)


def likely_spacings(profile: Profile) -> list[Spacing]:
    """Return the few spacings that best explain the profile, with the best first."""
    profile = np.maximum(profile - np.percentile(profile, 25), 0)  # Remove the level of the noise.
    if not profile.any():
        return []
    size = 1 << (_OVERSAMPLING * len(profile)).bit_length()
    spectrum = np.fft.rfft(np.append(0, profile / profile.sum()), size)
    amplitudes = np.abs(spectrum)
    power = amplitudes**2 - np.mean(amplitudes**2)

    # The index of a frequency is `size` divided by its pitch. Two cells must fit in the picture.
    indices = np.arange(math.ceil(2 * size / (len(profile) + 2)), int(size / _MIN_PITCH))
    is_peak = amplitudes[indices] >= np.maximum(amplitudes[indices - 1], amplitudes[indices + 1])
    peaks = indices[is_peak]
    peaks = peaks[amplitudes[peaks] >= max(_MIN_AMPLITUDE, amplitudes[peaks].max(initial=0) / 3)]

    spacings = []
    while peaks.size:
        # The harmonics place a peak more exactly, and tell a pitch from a fraction of that pitch.
        peak = peaks[amplitudes[peaks].argmax()]
        nearby = np.arange(math.ceil(peak / 1.1), int(peak * 1.1) + 1)
        nearby = nearby[amplitudes[nearby] >= 0.8 * amplitudes[peak]]
        harmonics = np.outer(nearby, np.arange(1, size // 2 // nearby[-1] + 1))
        scores = power[harmonics].sum(axis=1)
        best = nearby[scores.argmax()]
        pitch = float(size / best)
        offset = -float(np.angle(spectrum[best])) / math.tau * pitch
        spacings.append(Spacing(pitch, offset, float(scores.max() * amplitudes[best])))
        peaks = peaks[(peaks < peak / 1.15) | (peaks > peak * 1.15)]
    return sorted(spacings, key=lambda spacing: -spacing.score)[:_MAX_SPACINGS]


def enlargement(across: Profile, down: Profile) -> int:
    """Return the factor by which a picture was enlarged exactly, or 1 if that may be chance.

    An edge falls on a multiple of k by chance one time in k. A factor is returned if the chance of
    them all doing so is at most one in a million.
    """
    edges = np.concatenate([np.flatnonzero(np.append(p, 1)) + 1 for p in (across, down)])
    factor = int(np.gcd.reduce(edges))
    return factor if len(edges) * math.log10(factor) >= 6 else 1
