"""Running a local network over a frame of any size, in tiles that join without a seam."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import torch
from torch import Tensor

from stylekit.brush import CELL
from stylekit.errors import StylekitError, is_out_of_memory
from stylekit.render import on_device, on_host

SMALLEST_AREA = 128 * 128


def steps_for(frames: Tensor) -> ModuleType:
    return on_host if frames.is_cpu else on_device


def canvas_side(side: int, apron: int) -> int:
    """A frame is mirrored outwards by `apron`, and on to a whole number of cells."""
    return -(-side // CELL) * CELL + 2 * apron


@dataclass
class Tiler:
    device: torch.device
    area: int  # Of a tile, in pixels. It shrinks for good when the device runs out of memory.
    margin: int
    apron: int
    zoom: int = 1

    def __call__(self, frames: Tensor, work: Callable[[Tensor, int, int], Tensor]) -> Tensor:
        """`work` gets each window on the device, and its top and left on the canvas.

        The result lies where `frames` do, so a print never has to fit on the GPU.
        """
        while True:
            try:
                return self._run(frames, work)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if self.area <= SMALLEST_AREA:
                    raise StylekitError("the GPU is out of memory; try --device cpu") from error
                self.area = min(self.area, frames.shape[1] * frames.shape[2]) // 2

    def _run(self, frames: Tensor, work: Callable[[Tensor, int, int], Tensor]) -> Tensor:
        batch, height, width, _ = frames.shape
        zoom = self.zoom
        result = frames.new_empty(batch, zoom * height, zoom * width, 3)
        columns = self._spans(width, max(int(1.3 * self.area**0.5), self.area // height))
        rows = self._spans(height, self.area // columns[0][1])
        for (top, bottom), (left, right) in itertools.product(rows, columns):
            (y0, y1), (x0, x1) = self._widen(top, bottom, height), self._widen(left, right, width)
            inside = frames[:, max(y0, 0) : y1, max(x0, 0) : x1].to(self.device)
            borders = (max(0, beyond) for beyond in (-y0, y1 - height, -x0, x1 - width))
            window = steps_for(inside).mirror(inside, *borders)
            done = work(window, y0 + self.apron, x0 + self.apron)
            result[:, zoom * top : zoom * bottom, zoom * left : zoom * right] = done[
                :,
                zoom * (top - y0) : zoom * (bottom - y0),
                zoom * (left - x0) : zoom * (right - x0),
            ]
        return result

    @staticmethod
    def _spans(side: int, longest: int) -> list[tuple[int, int]]:
        count = -(-side // max(longest, CELL))
        step = -(-side // (count * CELL)) * CELL
        return [(start, min(side, start + step)) for start in range(0, side, step)]

    def _widen(self, start: int, stop: int, side: int) -> tuple[int, int]:
        canvas_end = canvas_side(side, self.apron) - self.apron
        return max(start - self.margin, -self.apron), min(
            canvas_side(stop, 0) + self.margin, canvas_end
        )


def wrapped_window(sheet: Tensor, top: int, left: int, height: int, width: int) -> Tensor:
    """A part of the plane that `sheet` (B, H, W, C) repeats over."""
    for axis, start, length in ((1, top, height), (2, left, width)):
        side = sheet.shape[axis]
        start %= side
        parts = [
            sheet.narrow(axis, max(0, start - at), min(at + side, start + length) - max(at, start))
            for at in range(0, start + length, side)
        ]
        sheet = parts[0] if len(parts) == 1 else torch.cat(parts, axis)
    return sheet
