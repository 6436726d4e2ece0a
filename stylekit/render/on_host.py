"""Steps on batches of bytes (B, H, W, 3) in main memory, where OpenCV is far quicker than torch.

`on_device` has the same functions for a GPU.
"""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
import torch
from torch import Tensor

from stylekit import resizing
from stylekit.resizing import Size, size_of


def each_frame(step: Callable[..., np.ndarray], *batches: Tensor) -> Tensor:
    results = [step(*frames) for frames in zip(*(b.numpy() for b in batches), strict=True)]
    return torch.from_numpy(results[0][None] if len(results) == 1 else np.stack(results))


def resize(frames: Tensor, size: Size) -> Tensor:
    return each_frame(lambda frame: resizing.resize(frame, size), frames)


def mirror(frames: Tensor, top: int, bottom: int, left: int, right: int) -> Tensor:
    borders = top, bottom, left, right
    return each_frame(lambda frame: cv2.copyMakeBorder(frame, *borders, cv2.BORDER_REFLECT), frames)


def displace(sheet: Tensor, offsets: Tensor, size: Size, apron: int, canvas: Size) -> Tensor:
    """`sheet` (1, S, S, 4) under a canvas, moved by coarse `offsets` over a frame of `size`."""
    borders = apron, canvas[1] - size[1] - apron, apron, canvas[0] - size[0] - apron

    def look_up(field: np.ndarray) -> np.ndarray:
        moves = cv2.resize(field.astype(np.int16), size, interpolation=cv2.INTER_NEAREST)
        places = cv2.copyMakeBorder(moves, *borders, cv2.BORDER_REPLICATE)
        places += _positions(canvas, np.int16)
        return cv2.remap(
            sheet[0].numpy(),
            places,
            None,
            cv2.INTER_NEAREST,
            borderMode=cv2.BORDER_WRAP,  # type: ignore[call-overload]
        )

    return each_frame(look_up, offsets)


def carry_over(painted: Tensor, previous: Tensor, flow: Tensor, share: Tensor) -> Tensor:
    """`painted`, mixed with a `share` of `previous` fetched along `flow`. Those two are coarse."""

    def mix(new: np.ndarray, old: np.ndarray, moves: np.ndarray, kept: np.ndarray) -> np.ndarray:
        size = size_of(new)
        places = cv2.resize(moves, size)
        places += _positions(size, np.float32)
        moved = cv2.remap(old, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        kept = cv2.resize(kept, size)
        return cv2.blendLinear(moved, new, kept, 1 - kept)

    return each_frame(mix, painted, previous, flow, share)


@lru_cache(4)
def _positions(size: Size, dtype: type) -> np.ndarray:
    return resizing.positions(size).astype(dtype)
