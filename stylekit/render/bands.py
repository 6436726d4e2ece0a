"""Working on full-size frames in floats, a few rows at a time, so that they stay in the cache."""

from collections.abc import Iterator

import torch
from torch import Tensor


def bands(frames: Tensor) -> Iterator[slice]:
    rows = max(1, (1 << 16 if frames.is_cpu else 1 << 23) // frames.shape[2])
    return (slice(top, top + rows) for top in range(0, frames.shape[1], rows))


def white_level(frames: Tensor) -> int:
    return torch.iinfo(frames.dtype).max


def planes(frames: Tensor) -> Tensor:
    """(B, H, W, 3) as float levels (B, 3, H, W), one whole plane after another."""
    return frames.permute(0, 3, 1, 2).to(torch.float32, memory_format=torch.contiguous_format)


def store(levels: Tensor, frames: Tensor) -> None:
    """The inverse of `planes`, into `frames`. It uses up `levels`."""
    levels.add_(0.5).clamp_(0, white_level(frames))
    for channel in range(3):
        frames[..., channel] = levels[:, channel]
