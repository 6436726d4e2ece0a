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
from stylekit.marks import SUBPIXELS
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
    """The marks under a canvas, moved by coarse `offsets` over a frame of `size`.

    `sheet` (1, S, S, 4) has SUBPIXELS samples a pixel each way.
    """
    borders = apron, canvas[1] - size[1] - apron, apron, canvas[0] - size[0] - apron
    side = sheet.shape[1]

    def look_up(field: np.ndarray) -> np.ndarray:
        moves = (field * SUBPIXELS).round().astype(np.int32) % side - side
        moves = cv2.resize(moves.astype(np.int16), size, interpolation=cv2.INTER_NEAREST)
        places = cv2.copyMakeBorder(moves, *borders, cv2.BORDER_REPLICATE)
        places += _sample_positions(canvas, side)
        places += (places < 0) * np.int16(side)
        return cv2.remap(sheet[0].numpy(), places, None, cv2.INTER_NEAREST)  # type: ignore[call-overload]

    return each_frame(look_up, offsets)


def carry_over(painted: Tensor, previous: Tensor, flow: Tensor, share: Tensor) -> Tensor:
    """`painted`, mixed with a `share` of `previous` fetched along `flow`. Those two are coarse."""

    def mix(new: np.ndarray, old: np.ndarray, moves: np.ndarray, kept: np.ndarray) -> np.ndarray:
        size = size_of(new)
        places = cv2.resize(moves, size)
        places += resizing.positions(size)
        moved = cv2.remap(old, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        kept = cv2.resize(kept, size)
        return cv2.blendLinear(moved, new, kept, 1 - kept)

    return each_frame(mix, painted, previous, flow, share)


@lru_cache(4)
def _sample_positions(size: Size, side: int) -> np.ndarray:
    return ((resizing.positions(size) * SUBPIXELS + SUBPIXELS // 2) % side).astype(np.int16)
