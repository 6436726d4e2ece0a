"""The contract between the two methods and everything that renders."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from stylekit.colour import colour_moments
from stylekit.curves import apply_curves
from stylekit.devices import to_bytes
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


class PainterBrush(Brush):
    sample_area = 192 * 192
    curves: Tensor | None

    def __init__(self, painter: Painter, marks: Tensor, curves: Tensor | None = None) -> None:
        """`painter` has its style folded in."""
        super().__init__(marks)
        self.painter, self.margin = painter, painter.margin
        self.register_buffer("curves", curves)

    def level_table(self) -> Tensor | None:
        """The curves for each byte, (256, 3)."""
        if self.curves is None:
            return None
        levels = torch.linspace(0, 1, 256, device=self.curves.device).expand(1, 3, 1, -1)
        return to_bytes(apply_curves(levels, self.curves))[0, 0].contiguous()

    def measure(self, sample: Tensor, weight: Tensor | None = None) -> Tensor:
        return colour_moments(sample, weight)

    def forward(self, pictures: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        assert marks is not None
        painted = self.painter.paint(standardise(pictures, statistics, self.painter.whitens), marks)
        return painted if self.curves is None else apply_curves(painted.clamp(0, 1), self.curves)
