"""The contract between the two methods and everything that renders."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from stylekit.colour import colour_moments, mean_and_contrast
from stylekit.devices import to_bytes, to_unit
from stylekit.layers import unpack_cells
from stylekit.painter import Painter, standardise

CELL = 8  # Every brush works on multiples of this many pixels.


class Brush(nn.Module, ABC):
    """A style, prepared once. A frame is measured as a whole; painting it is then local."""

    margin: int  # No pixel affects one further away than this. A multiple of CELL.
    sample_area: int  # About how many of a frame's pixels `measure` should be given.
    pixel_cost = 1  # Memory a pixel, relative to the painter's.
    marks: Tensor | None  # (1, 3, S, S), repeating over the frame.

    def __init__(self, marks: Tensor | None = None) -> None:
        super().__init__()
        self.register_buffer("marks", marks)

    @abstractmethod
    def measure(self, sample: Tensor, weight: Tensor | None = None) -> Tensor:
        """Statistics (B, ...) of pictures in 0..1. They can be averaged over frames."""

    @abstractmethod
    def forward(self, pictures: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        """Paint (B, 3, H, W) in 0..1, with the marks that lie under those pixels."""

    def paint(self, pixels: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        """`forward` from bytes (B, H, W, 3) to bytes."""
        return to_bytes(self(to_unit(pixels), statistics, marks))


class PainterBrush(Brush):
    sample_area = 192 * 192

    def __init__(self, painter: Painter, marks: Tensor) -> None:
        """`painter` has its style folded in."""
        super().__init__(marks)
        self.painter, self.margin = painter, painter.margin

    def measure(self, sample: Tensor, weight: Tensor | None = None) -> Tensor:
        return colour_moments(sample, weight)

    def forward(self, pictures: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        assert marks is not None
        return self.painter.paint(standardise(pictures, statistics), marks)

    def paint(self, pixels: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        assert marks is not None
        batch, height, width, _ = pixels.shape
        mean, contrast = mean_and_contrast(statistics)
        # Whole rows at a time, because a last dimension of 3 defeats vector instructions.
        # Bytes less a whole number are exact even in bfloat16.
        rows = pixels.flatten(2).to(marks.dtype)
        rows -= (255 * mean).round().repeat(1, width)[:, None].to(marks.dtype)
        rows *= (1 / (255 * contrast))[:, None].to(marks.dtype)
        cells = self.painter(rows.view(batch, height, width, 3).permute(0, 3, 1, 2), marks)
        levels = cells.mul_(255).add_(128).clamp_(0, 255).to(torch.uint8)
        return unpack_cells(levels).permute(0, 2, 3, 1)
