"""The painter in half precision, in shapes that suit a GPU's tensor cores."""

import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.brush import PainterBrush
from stylekit.colour import standardiser
from stylekit.layers import unpack_cells
from stylekit.marks import MARK_LEVELS
from stylekit.painter import join, walk


class HalfPainter:
    def __init__(self, brush: PainterBrush) -> None:
        self.depths, self.whitens = brush.painter.depths, brush.painter.whitens
        self.table = brush.level_table()
        layers: dict[str, tuple[Tensor, Tensor]] = {
            name: (layer.get_parameter("weight"), layer.get_parameter("bias"))
            for name, layer in brush.painter.items()
        }
        # The last layer gives levels, in a multiple of 8 channels.
        weight, bias = layers["out"]
        layers["out"] = F.pad(255 * weight, (0,) * 7 + (4,)), F.pad(255 * bias + 128, (0, 4))
        layers["down0"] = brush.painter.entrance()
        self.layers = {
            name: (weight.half().contiguous(memory_format=torch.channels_last), bias.half())
            for name, (weight, bias) in layers.items()
        }

    def __call__(self, pixels: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        assert marks is not None
        mean, matrix = standardiser(statistics, self.whitens)
        mixing = torch.eye(8, device=mean.device).repeat(len(mean), 1, 1) / MARK_LEVELS
        mixing[:, :3, :3] = matrix.mT / 255
        both = torch.cat([pixels, pixels[..., :1], marks.expand(len(pixels), -1, -1, -1)], 3)
        centred = both - F.pad(255 * mean, (0, 5), value=128.0).half()[:, None, None]
        x = (centred.flatten(1, 2) @ mixing.half()).view_as(both)
        cells = walk(self.depths, self._run("down0", x.permute(0, 3, 1, 2)), self._run, join)
        painted = unpack_cells(cells.clamp_max_(255)[:, :12].to(torch.uint8)).permute(0, 2, 3, 1)
        if self.table is None:
            return painted
        return self.table[painted.int(), torch.arange(3, dtype=torch.int32, device=painted.device)]

    def _run(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.layers[name]
        kernel = weight.shape[2]
        geometry = [2 - kernel % 2] * 2, [(kernel - 1) // 2] * 2, [1, 1], 1
        if name.startswith("up"):
            return F.conv2d(x, weight, bias, *geometry)
        if x.is_cuda and torch.version.cuda:
            return torch.cudnn_convolution_relu(x, weight, bias, *geometry)
        return F.conv2d(x, weight, bias, *geometry).relu_()
