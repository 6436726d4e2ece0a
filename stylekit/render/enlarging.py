"""Bringing a painting from the size it was painted at to the size of the frame."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from stylekit import catalog
from stylekit.brush import CELL
from stylekit.enlarger import Enlarger
from stylekit.layers import unpack_cells
from stylekit.modelfile import load_model
from stylekit.render import int8
from stylekit.render.on_host import each_frame
from stylekit.render.tiling import Tiler, steps_for
from stylekit.resizing import Size

PLAIN_LIMIT = 1.25  # Up to this factor, bicubic resampling looks as sharp.


class Enlarging:
    def __init__(self, device: torch.device, precision: str) -> None:
        on_cpu = device.type == "cpu"
        self.dtype = torch.float32 if on_cpu or precision == "fp32" else torch.float16
        self.in_int8 = on_cpu and precision == "fast" and int8.is_supported()
        side = 512 if self.in_int8 else 256 if on_cpu else 2048
        self.tiler = Tiler(device, side**2, CELL, CELL, zoom=2)

    @cached_property
    def network(self) -> Enlarger:
        return load_model(catalog.ENLARGER, Enlarger).to(self.tiler.device, self.dtype)

    @cached_property
    def int8_layers(self) -> list[int8.Convolution]:
        maps = int8.trial_card(96).clamp(-1, 1)
        scale, layers = int8.Scale(torch.full((3,), 2 / 255), torch.full((3,), 127.5)), []
        for layer in (*self.network.body, self.network.out):
            inputs, maps = scale, layer(maps)
            last = layer is self.network.out
            scale = int8.cell_scale(2) if last else int8.Scale.spanning(*int8.extremes(maps))
            weight, bias = (layer.get_parameter(part) for part in ("weight", "bias"))
            layers.append(int8.Convolution(weight, bias, inputs, scale))
        return layers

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
        if self.in_int8:
            return each_frame(self._double_in_int8, window)
        cells = self.network.cells(window.permute(0, 3, 1, 2).to(self.dtype).div_(127.5).sub_(1))
        levels = cells.mul_(127.5).add_(128).clamp_(0, 255).to(torch.uint8)
        return unpack_cells(levels).permute(0, 2, 3, 1)

    def _double_in_int8(self, pixels: np.ndarray) -> np.ndarray:
        maps = torch.from_numpy(pixels)[None].permute(0, 3, 1, 2)
        for layer in self.int8_layers:
            maps = layer(maps)
        return int8.lay_out_cells(maps)
