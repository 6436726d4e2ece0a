"""Resampling arrays (H, W, C). Sizes are (width, height), as in OpenCV."""

from functools import lru_cache

import cv2
import numpy as np

Size = tuple[int, int]


def size_of(pixels: np.ndarray) -> Size:
    return pixels.shape[1], pixels.shape[0]


def scaled(size: Size, factor: float) -> Size:
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def with_area(size: Size, area: float) -> Size:
    return scaled(size, (area / (size[0] * size[1])) ** 0.5)


def within(size: Size, longest: int | None) -> Size:
    return size if longest is None or max(size) <= longest else scaled(size, longest / max(size))


def resize(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Area averaging down, bicubic up."""
    # Exact halving is OpenCV's fast case, many times quicker than a general area filter.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        if pixels.shape[0] % 2 or pixels.shape[1] % 2:
            break
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if size == size_of(pixels):
        return pixels
    shrinks = size[0] <= pixels.shape[1] and size[1] <= pixels.shape[0]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def mirror_to(pixels: np.ndarray, least: int) -> np.ndarray:
    """Extend a side shorter than `least` by reflection, which keeps the scale of its detail."""
    below, right = (max(0, least - side) for side in pixels.shape[:2])
    if not below and not right:
        return pixels
    return cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REFLECT)


@lru_cache(4)
def positions(size: Size) -> np.ndarray:
    """(H, W, 2) float32: each pixel's own x and y, which a flow is added to for `cv2.remap`."""
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
