"""The painter in 8-bit integers."""

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.brush import PainterBrush
from stylekit.colour import standardiser
from stylekit.marks import MARK_LEVELS
from stylekit.painter import join, walk
from stylekit.render.int8 import Convolution, Scale, cell_scale, extremes, lay_out_cells, trial_card
from stylekit.render.on_host import each_frame

CALIBRATION_SIDE = 192


class Int8Painter:
    def __init__(self, brush: PainterBrush) -> None:
        painter = brush.painter
        self.depths, self.whitens = painter.depths, painter.whitens
        self.entrance, self.table = painter.entrance(), brush.level_table()
        self.layers: dict[str, Convolution] = {}
        scales, sources = _calibrate(brush)
        self.entered = scales["down0"]
        scales["out"] = cell_scale(1)
        for name, source in sources.items():
            weight, bias = (painter[name].get_parameter(part) for part in ("weight", "bias"))
            self.layers[name] = Convolution(weight, bias, scales[source], scales[name])

    def __call__(self, pixels: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        assert marks is not None
        return each_frame(self._paint, pixels, statistics, marks.expand(len(pixels), -1, -1, -1))

    def _paint(self, pixels: np.ndarray, statistics: np.ndarray, marks: np.ndarray) -> np.ndarray:
        # Four bytes move as one number, which OpenCV interleaves at the speed of memory.
        planes = [part.view(np.int32) for part in (cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA), marks)]
        both = torch.from_numpy(cv2.merge(planes).view(np.uint8))[None].permute(0, 3, 1, 2)
        first = self._first_layer(torch.from_numpy(statistics))
        cells = walk(self.depths, first(both), lambda name, x: self.layers[name](x), _join_bytes)
        painted = lay_out_cells(cells)
        return painted if self.table is None else cv2.LUT(painted, self.table[None].numpy())

    def _first_layer(self, statistics: Tensor) -> Convolution:
        """Standardising the picture is folded into it, so the frame's bytes go in as they are."""
        (mean,), (matrix,) = standardiser(statistics[None], self.whitens)
        weight, bias = self.entrance
        mixing = torch.block_diag(matrix / 255, torch.eye(5) / MARK_LEVELS)
        weight = torch.einsum("oihw,ij->ojhw", weight, mixing)
        levels = Scale(torch.ones(8), F.pad(255 * mean, (0, 5), value=128.0))
        return Convolution(weight, bias, levels, self.entered, padding_byte=128)


def _join_bytes(coarse: Tensor, skip: Tensor) -> Tensor:
    small, large = (maps[0].permute(1, 2, 0).numpy() for maps in (coarse, skip))
    doubled = cv2.resize(small, None, fx=2, fy=2, interpolation=cv2.INTER_LINEAR_EXACT)
    cv2.add(doubled, large, dst=large)
    return skip


def _calibrate(brush: PainterBrush) -> tuple[dict[str, Scale], dict[str, str]]:
    """Each layer's output scale, and the layer whose scale its input has."""
    assert brush.marks is not None
    painter, side = brush.painter, CALIBRATION_SIDE
    ranges: dict[str, tuple[Tensor, Tensor]] = {}
    sources: dict[str, str] = {}
    skips: dict[str, str] = {}
    makers: dict[Tensor, str] = {}

    def note(name: str, maps: Tensor) -> Tensor:
        low, high = extremes(maps)
        before = ranges.get(name, (low, high))
        ranges[name] = low.minimum(before[0]), high.maximum(before[1])
        makers[maps] = name
        return maps

    def run(name: str, x: Tensor) -> Tensor:
        sources[name] = makers[x]
        return note(name, painter[name](x))

    def add(coarse: Tensor, skip: Tensor) -> Tensor:
        skips[makers[coarse]] = makers[skip]
        return note(makers[coarse], join(coarse, skip))

    card, marks = (
        trial_card(side, painter.whitens),
        painter["marks"](brush.marks[:, :, :side, :side]),
    )
    walk(painter.depths, note("down0", painter["down0"](card, None, marks)), run, add)
    scales = {}
    for name, skip in skips.items():  # Maps that are added as bytes must share their step.
        scales[name] = Scale.spanning(ranges[name][0], ranges[name][1].maximum(ranges[skip][1]))
        scales[skip] = Scale(scales[name].step, torch.zeros_like(scales[name].zero))
    return {name: Scale.spanning(*ends) for name, ends in ranges.items()} | scales, sources
