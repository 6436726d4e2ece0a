"""Bringing a painting from the size it was painted at to the size of the frame."""

from functools import cached_property

import torch
from torch import Tensor

from stylekit import catalog
from stylekit.brush import CELL
from stylekit.enlarger import Enlarger
from stylekit.layers import unpack_cells
from stylekit.modelfile import load_model
from stylekit.render.tiling import Tiler, steps_for
from stylekit.resizing import Size

PLAIN_LIMIT = 1.25  # Up to this factor, bicubic resampling looks as sharp.


class Enlarging:
    def __init__(self, device: torch.device, precision: str) -> None:
        on_cpu = device.type == "cpu"
        self.dtype = torch.float32 if on_cpu or precision == "fp32" else torch.float16
        self.tiler = Tiler(device, (256 if on_cpu else 2048) ** 2, 2 * CELL, CELL, zoom=2)

    @cached_property
    def network(self) -> Enlarger:
        return load_model(catalog.ENLARGER, Enlarger).to(self.tiler.device, self.dtype)

    def __call__(self, painted: Tensor, size: Size) -> Tensor:
        resize = steps_for(painted).resize
        if max(size[0] / painted.shape[2], size[1] / painted.shape[1]) <= PLAIN_LIMIT:
            return resize(painted, size)
        # The last doubling lands on the frame's own pixels, so that no resampling softens it.
        half = -(-size[0] // 2), -(-size[1] // 2)
        if half[0] > 1.5 * painted.shape[2]:
            painted = self(painted, half)
        elif half[0] < painted.shape[2]:  # Reducing first would lose detail.
            return resize(self.tiler(painted, self._double), size)
        return self.tiler(resize(painted, half), self._double)[:, : size[1], : size[0]]

    def _double(self, window: Tensor, top: int, left: int) -> Tensor:
        cells = self.network.cells(window.permute(0, 3, 1, 2).to(self.dtype).div_(127.5).sub_(1))
        levels = cells.mul_(127.5).add_(128).clamp_(0, 255).to(torch.uint8)
        return unpack_cells(levels).permute(0, 2, 3, 1)
