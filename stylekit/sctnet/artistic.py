"""The compact artistic SCTNet: a painter whose every layer the style transforms."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from stylekit.brush import Brush, PainterBrush
from stylekit.curves import style_curves
from stylekit.devices import full_precision
from stylekit.features import FeaturesConfig
from stylekit.layers import Tint
from stylekit.marks import extract_marks, marks_sheet
from stylekit.painter import Painter, palette_tint
from stylekit.sctnet.base import SctNet
from stylekit.sctnet.conditioning import Conditioner


@dataclass(frozen=True)
class ArtisticConfig:
    widths: tuple[int, ...] = (32, 48, 64)
    depths: tuple[int, ...] = (1, 2, 4)
    encoder_widths: tuple[int, ...] = FeaturesConfig.widths
    hidden: int = 384
    whitens: bool = False  # Whether the content's hues are standardised, like its contrast.
    curves: bool = False  # Whether the painting goes through the style's tone curves.


class ArtisticNet(SctNet):
    kind, Config, photo = "sctnet-artistic", ArtisticConfig, False

    def __init__(self, config: ArtisticConfig) -> None:
        super().__init__(config)
        self.painter = Painter(config.widths, config.depths, config.whitens)
        self.conditioner = Conditioner(config.encoder_widths, config.hidden, self.painter.layout)

    def summarise(self, styles: Tensor) -> list[Tensor]:
        return [*self.conditioner.summarise(styles), style_curves(styles)]

    def curves(self, summary: list[Tensor]) -> Tensor | None:
        return summary[-1] if self.config.curves else None

    def tints(self, summary: list[Tensor]) -> dict[str, Tint]:
        tints = self.conditioner(summary[:-1])
        with full_precision(summary[0]):
            return tints | {"out": tints["out"].then(palette_tint(summary[0]))}

    def brush(self, summary: list[Tensor], styles: Sequence[tuple[Tensor, float]]) -> Brush:
        sheets = [marks_sheet(extract_marks(style)).mul_(share**0.5) for style, share in styles]
        sheet = sheets[0] if len(sheets) == 1 else torch.stack(sheets).sum(0)
        return PainterBrush(self.painter.folded(self.tints(summary)), sheet, self.curves(summary))
