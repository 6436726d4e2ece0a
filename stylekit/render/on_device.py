"""The steps of `on_host` in torch, for frames on a GPU. None makes the host wait."""

import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.devices import to_bytes, to_unit
from stylekit.resizing import Size


def resize(frames: Tensor, size: Size) -> Tensor:
    if size == (frames.shape[2], frames.shape[1]):
        return frames
    shrinks = size[0] <= frames.shape[2] and size[1] <= frames.shape[1]
    resized = F.interpolate(to_unit(frames), size[::-1], mode="area" if shrinks else "bicubic")
    return to_bytes(resized).contiguous()


def mirrored_positions(side: int, before: int, length: int, device: torch.device) -> Tensor:
    period = torch.full((), 2 * side, device=device)  # A tensor, so that ONNX leaves it free.
    places = (torch.arange(length, device=device) - before) % period
    return torch.minimum(places, period - 1 - places)


def mirror(frames: Tensor, top: int, bottom: int, left: int, right: int) -> Tensor:
    height, width = frames.shape[1:3]
    rows = mirrored_positions(height, top, top + height + bottom, frames.device)
    columns = mirrored_positions(width, left, left + width + right, frames.device)
    return frames[:, rows[:, None], columns]


def carry_over(painted: Tensor, previous: Tensor, flow: Tensor, share: Tensor) -> Tensor:
    height, width = painted.shape[1:3]
    coarse = torch.cat([flow, share[..., None]], 3).permute(0, 3, 1, 2).contiguous()
    across, down, kept = F.interpolate(coarse, (height, width), mode="bilinear").unbind(1)
    columns, rows = (torch.arange(side, device=flow.device) + 0.5 for side in (width, height))
    places = torch.stack([(across + columns) / width, (down + rows[:, None]) / height], 3) * 2 - 1
    moved = F.grid_sample(to_unit(previous), places, "bicubic", "border", align_corners=False)
    return to_bytes(to_unit(painted).lerp_(moved.clamp_(0, 1), kept[:, None]))
