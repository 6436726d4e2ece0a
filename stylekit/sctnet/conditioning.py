"""How a compact SCTNet reads a style, and turns it into a tint for each of its layers."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from stylekit.colour import colour_axes, colour_moments, whiten
from stylekit.devices import full_precision
from stylekit.features import Encoder
from stylekit.layers import Layer, Tint
from stylekit.sctnet.base import REDUCED, reduced_covariance


class Conditioner(nn.Module):
    def __init__(
        self,
        encoder_widths: tuple[int, ...],
        hidden: int,
        layers: Mapping[str, tuple[int, int]],
    ) -> None:
        """`layers` gives each layer's width, and which of the encoder's covariances it takes."""
        super().__init__()
        self.layers = layers
        self.encoder = Encoder(encoder_widths).requires_grad_(False)
        # Output colours are relative to the style's own, so one branch sees the style that way.
        self.palette = nn.Sequential(Layer(3, 48, 2), Layer(48, 64, 2), Layer(64, 96, 1))
        self.reducers = nn.ModuleList(
            nn.Sequential(Layer(width, 64, 1), Layer(64, REDUCED, 1, relu=False))
            for width in encoder_widths[1:]
        )
        self.head = nn.Linear(hidden, 2 * sum(width for width, _ in layers.values()))
        described = 2 * (sum(encoder_widths) + 96) + 12
        self.code = nn.Sequential(
            nn.Linear(described, hidden),
            nn.LayerNorm(hidden),
            nn.SiLU(),
            nn.Linear(hidden, hidden),
            nn.SiLU(),
        )
        self.reduce, self.restore = nn.ParameterDict(), nn.ParameterDict()
        for name, (width, _) in layers.items():
            self.reduce[name] = torch.randn(REDUCED, width) / width**0.5
            self.restore[name] = torch.zeros(width, REDUCED)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def summarise(self, styles: Tensor) -> list[Tensor]:
        """Colour moments, each channel's mean and deviation, then one covariance a scale."""
        moments, maps = colour_moments(styles), self.encoder(styles)
        channels = []
        finest = maps[0][:, :, ::3, ::3]  # A ninth of its positions give the same statistics.
        for each in (finest, *maps[1:], self.palette(whiten(styles, moments, 0.02))):
            mean = each.mean((2, 3), dtype=torch.float32)
            power = (each * each).mean((2, 3), dtype=torch.float32)
            channels += [mean, ((power - mean**2).relu() + 1e-4).sqrt()]
        covariances = [
            reduced_covariance(*pair) for pair in zip(maps[1:], self.reducers, strict=True)
        ]
        return [moments, torch.cat(channels, 1), *covariances]

    def forward(self, summary: list[Tensor]) -> dict[str, Tint]:
        """The covariance transformation: reduce, multiply by the style's covariance, restore.

        It is linear, so together with a scale and a shift for each channel it is one matrix.
        """
        moments, channels, *covariances = summary
        with full_precision(moments):
            mean, axes, _ = colour_axes(moments, 0.003)
            described = torch.cat([(channels + 0.05).log(), 8 * mean - 4, 16 * axes.flatten(1)], 1)
            sizes = [2 * width for width, _ in self.layers.values()]
            predicted = (0.25 * self.head(self.code(described))).split(sizes, 1)
            units = [c / (torch.linalg.matrix_norm(c, keepdim=True) + 1e-3) for c in covariances]
            tints = {}
            for (name, (_, stage)), numbers in zip(self.layers.items(), predicted, strict=True):
                scale, shift = numbers.chunk(2, 1)
                transformation = self.restore[name] @ units[stage] @ self.reduce[name]
                tints[name] = Tint(torch.diag_embed(1 + scale) + transformation, shift)
            return tints
