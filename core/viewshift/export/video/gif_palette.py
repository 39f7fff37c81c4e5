"""Completing a GIF's palette, so that what stands still keeps its colours too.

ffmpeg gives its colours to what moves and to large areas. A legend is neither, and would be drawn in other colours than
the pictures that it explains.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

MOVING_COLOURS = 152  # of the 256, chosen by ffmpeg. The last is transparent, for what has not changed
_AREA = 6  # pixels from which a colour counts in full. Those of a photograph or a smoothed edge mostly have fewer


def colour_counts(frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List the colours (N, 3) of an (H, W, 4) frame, and the number of pixels (N,) that each has."""
    packed, counts = np.unique(frame.view(np.uint32), return_counts=True)
    return packed[:, None].view(np.uint8)[:, :3], counts


def complete_palette(path: Path, samples: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
    """Fill the free places of ffmpeg's palette, each with the colour among `colour_counts` that is worst served."""
    with Image.open(path) as image:
        palette = np.array(image.convert("RGBA")).reshape(256, 4)
    colours = np.concatenate([colours for colours, _ in samples]).astype(np.int16)
    weights = np.minimum(np.concatenate([counts for _, counts in samples]), _AREA)
    errors = np.full(len(colours), 255)
    for index in range(255):
        if index >= MOVING_COLOURS - 1:
            palette[index] = (*colours[np.argmax(errors * weights)], 255)
        errors = np.minimum(errors, np.abs(colours - palette[index, :3]).max(1))
    Image.fromarray(palette.reshape(16, 16, 4)).save(path)
