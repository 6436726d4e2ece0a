"""P²-GAN's texture measure S (Eq. 7)."""

import cv2
import numpy as np

from stylekit.resizing import mirror_to

PATCH, PATCHES = 32, 1000
NEIGHBOURS = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


def lbp_codes(grey: np.ndarray) -> np.ndarray:
    """For each inner pixel, one bit for each neighbour that is at least as bright."""
    centre = grey[1:-1, 1:-1]
    height, width = centre.shape
    codes = np.zeros_like(centre)
    for bit, (row, column) in enumerate(NEIGHBOURS):
        codes |= (grey[row : row + height, column : column + width] >= centre).view(np.uint8) << bit
    return codes


def patch_histograms(pixels: np.ndarray) -> np.ndarray:
    """(PATCHES, 256), each row summing to 1. The patches are the same on every run."""
    codes = lbp_codes(mirror_to(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), PATCH + 2))
    rng = np.random.default_rng(0)
    rows, columns = (rng.integers(side - PATCH + 1, size=PATCHES) for side in codes.shape)
    patches = np.lib.stride_tricks.sliding_window_view(codes, (PATCH, PATCH))[rows, columns]
    return np.stack([np.bincount(patch.ravel(), minlength=256) for patch in patches]) / PATCH**2


def lbp_distance(result: np.ndarray, style: np.ndarray) -> float:
    """Eq. 7 on two sets of histograms: the mean distance to the nearest patch of the style."""
    squares = (result**2).sum(1)[:, None] + (style**2).sum(1) - 2 * result @ style.T
    return float(np.sqrt(squares.min(1).clip(0)).mean())
