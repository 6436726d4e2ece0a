"""Steps on batches of bytes (B, H, W, 3) in main memory, where OpenCV is far quicker than torch.

`on_device` has the same functions for a GPU.
"""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from torch import Tensor

from stylekit import resizing
from stylekit.motion import fetch
from stylekit.resizing import Size, size_of


def each_frame(step: Callable[..., np.ndarray], *batches: Tensor) -> Tensor:
    results = [step(*frames) for frames in zip(*(b.numpy() for b in batches), strict=True)]
    return torch.from_numpy(results[0][None] if len(results) == 1 else np.stack(results))


def resize(frames: Tensor, size: Size) -> Tensor:
    return each_frame(lambda frame: resizing.resize(frame, size), frames)


def mirror(frames: Tensor, top: int, bottom: int, left: int, right: int) -> Tensor:
    borders = top, bottom, left, right
    return each_frame(lambda frame: cv2.copyMakeBorder(frame, *borders, cv2.BORDER_REFLECT), frames)


def carry_over(painted: Tensor, previous: Tensor, flow: Tensor, share: Tensor) -> Tensor:
    """`painted`, mixed with a `share` of `previous` fetched along `flow`. Those two are coarse."""

    def mix(new: np.ndarray, old: np.ndarray, moves: np.ndarray, kept: np.ndarray) -> np.ndarray:
        size = size_of(new)
        moved = fetch(old, cv2.resize(moves, size), cv2.INTER_CUBIC)
        kept = cv2.resize(kept, size)
        return cv2.blendLinear(moved, new, kept, 1 - kept)

    return each_frame(mix, painted, previous, flow, share)
