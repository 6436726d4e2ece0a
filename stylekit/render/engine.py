"""A brush on its device: bytes in, bytes out, at any size, by the quickest route."""

from collections.abc import Callable
from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.brush import Brush, PainterBrush
from stylekit.devices import to_bytes, to_unit
from stylekit.marks import MARK_LEVELS
from stylekit.painter import APRON
from stylekit.render import int8
from stylekit.render.half import HalfPainter
from stylekit.render.int8_painter import Int8Painter
from stylekit.render.moving_marks import displace, shifted_sheets
from stylekit.render.tiling import Tiler, canvas_side, wrapped_window

CPU_TILE, GPU_TILE = 1100 * 1100, 3000 * 3000


class Engine:
    def __init__(self, brush: Brush, device: torch.device, precision: str) -> None:
        self.brush, self.device = brush, device
        self.sheet = None if brush.marks is None else _as_bytes(brush.marks)
        self.kernel: Callable[[Tensor, Tensor, Tensor | None], Tensor] = self._in_floats
        area = CPU_TILE if device.type == "cpu" else GPU_TILE
        painter = brush if precision == "fast" and isinstance(brush, PainterBrush) else None
        if painter is not None and device.type != "cpu":
            self.kernel = HalfPainter(painter)
        elif painter is not None and int8.is_supported():
            self.kernel = Int8Painter(painter)
        else:
            area //= 2 * brush.pixel_cost
        self.tiler = Tiler(device, area, brush.margin, APRON)

    @cached_property
    def moving_sheets(self) -> Tensor:
        assert self.sheet is not None
        return shifted_sheets(self.sheet[0].cpu())

    def measure(self, frames: Tensor, alpha: Tensor | None = None) -> Tensor:
        stride = max(1, int((frames.shape[1] * frames.shape[2] / self.brush.sample_area) ** 0.5))

        def sample(maps: Tensor) -> Tensor:
            maps = maps[:, ::stride, ::stride].to(self.device)
            below, right = (max(0, 16 - side) for side in maps.shape[1:3])
            return F.pad(to_unit(maps), (0, right, 0, below), "replicate")

        return self.brush.measure(sample(frames), None if alpha is None else sample(alpha))

    def paint(self, frames: Tensor, statistics: Tensor, offsets: Tensor | None = None) -> Tensor:
        """`offsets` (B, h, w, 2) say how far the marks have travelled with each part of a frame."""
        sheet = self.sheet
        if sheet is not None and offsets is not None:
            size = frames.shape[2], frames.shape[1]
            canvas = canvas_side(size[0], APRON), canvas_side(size[1], APRON)
            self.moving_sheets = self.moving_sheets.to(offsets.device)
            sheet = displace(self.moving_sheets, offsets, size, APRON, canvas)

        def paint_window(window: Tensor, top: int, left: int) -> Tensor:
            if sheet is None:
                return self.kernel(window, statistics, None)
            marks = wrapped_window(sheet, top, left, *window.shape[1:3])
            return self.kernel(window, statistics, marks.to(self.device))

        return self.tiler(frames, paint_window)

    def _in_floats(self, pixels: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        if marks is not None:
            marks = marks[..., :3].permute(0, 3, 1, 2).float().sub_(128).div_(MARK_LEVELS)
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            return to_bytes(self.brush(to_unit(pixels), statistics, marks))


def _as_bytes(marks: Tensor) -> Tensor:
    """(1, S, S, 4), with zero at 128."""
    levels = (marks * MARK_LEVELS).add_(128.5).clamp_(0, 255).to(torch.uint8)
    return F.pad(levels.permute(0, 2, 3, 1), (0, 1), value=128).contiguous()
