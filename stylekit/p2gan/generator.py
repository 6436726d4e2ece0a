"""P²-GAN's generator: a painter that knows one style."""

from dataclasses import dataclass

import torch
from torch import Tensor

from stylekit.brush import PainterBrush
from stylekit.colour import colour_moments
from stylekit.marks import MARK_LEVELS, extract_marks, marks_sheet
from stylekit.modelfile import Model
from stylekit.painter import Painter, palette_tint


@dataclass(frozen=True)
class GeneratorConfig:
    style_height: int
    style_width: int
    widths: tuple[int, ...] = (16, 32, 64)
    depths: tuple[int, ...] = (1, 2, 3)


class Generator(Model):
    kind, purpose, Config = "p2gan", "a style from `stylekit train-single`", GeneratorConfig
    stored_marks: Tensor
    palette: Tensor

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__(config)
        self.painter = Painter(config.widths, config.depths)
        shape = (1, config.style_height, config.style_width, 3)
        self.register_buffer("stored_marks", torch.zeros(shape, dtype=torch.int8))
        self.register_buffer("palette", torch.zeros(1, 4, 4))

    def take_style(self, style: Tensor) -> None:
        self.palette.copy_(colour_moments(style))
        self.stored_marks.copy_((extract_marks(style) * MARK_LEVELS).round().permute(0, 2, 3, 1))

    def sheet(self) -> Tensor:
        return marks_sheet(self.stored_marks.permute(0, 3, 1, 2) / MARK_LEVELS)

    @torch.no_grad()
    def prepare(self) -> PainterBrush:
        return PainterBrush(self.painter.folded({"out": palette_tint(self.palette)}), self.sheet())
