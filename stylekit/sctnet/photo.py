"""The compact photorealistic SCTNet. It can only remap colours, so it cannot draw a stroke."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from stylekit.brush import Brush
from stylekit.colour import colour_axes, colour_moments, mix_channels, whiten
from stylekit.devices import full_precision
from stylekit.features import FeaturesConfig
from stylekit.layers import Layer, Tint
from stylekit.sctnet.base import SctNet
from stylekit.sctnet.conditioning import Conditioner

GLANCE = 128  # The side of the square that the network sees a picture as.


@dataclass(frozen=True)
class PhotoConfig:
    widths: tuple[int, ...] = (16, 32, 64, 64)
    tones: int = 6
    encoder_widths: tuple[int, ...] = FeaturesConfig.widths[:3]
    hidden: int = 256


class PhotoNet(SctNet):
    """A colour curve for the whole picture, plus an affine map for each region and tone."""

    kind, Config, photo = "sctnet-photo", PhotoConfig, True

    def __init__(self, config: PhotoConfig) -> None:
        super().__init__(config)
        deepest = config.widths[-1]
        steps = enumerate(zip((3, *config.widths), config.widths, strict=False))
        self.layers = nn.ModuleDict({f"down{n}": Layer(*widths, 4) for n, widths in steps})
        self.layers.update(
            {
                "whole": Layer(deepest + 12, deepest, 1),
                "region": Layer(deepest, deepest),
                "grid": Layer(deepest, 12 * config.tones, 1, relu=False, gain=0.02),
                "bend": Layer(3, 32, 1, relu=False),
                "curve": Layer(32, 3, 1, relu=False, gain=0.05),
            }
        )
        self.steer = nn.Linear(deepest, 32)
        layout = {
            name: (len(layer.get_parameter("bias")), int(name not in ("down0", "bend", "curve")))
            for name, layer in self.layers.items()
        }
        self.conditioner = Conditioner(config.encoder_widths, config.hidden, layout)

    def summarise(self, styles: Tensor) -> list[Tensor]:
        return self.conditioner.summarise(styles)

    def glance(self, pictures: Tensor, moments: Tensor, tints: dict[str, Tint]) -> Tensor:
        """Features (B, C, 8, 8) of the regions."""
        small = F.interpolate(pictures, (GLANCE, GLANCE), mode="bilinear", antialias=True)
        x = whiten(small, moments, 0.025)
        for name in (f"down{level}" for level in range(len(self.config.widths))):
            x = self.layers[name](x, tints[name])
        return x

    def forward(
        self,
        pictures: Tensor,
        moments: Tensor,
        tints: dict[str, Tint],
        palette: Tensor,
        scene: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """The graded pictures, and the grid (B, 12 x tones, 8, 8) of affine maps behind them.

        `scene` stands in for the mean of the regions' features, so that video can hold it.
        """

        def run(name: str, x: Tensor, plus: Tensor | None = None) -> Tensor:
            return self.layers[name](x, tints[name], plus)

        white, x = whiten(pictures, moments, 0.025), self.glance(pictures, moments, tints)
        scene = x.mean((2, 3)) if scene is None else scene
        with full_precision(pictures):
            own_mean, own_axes, _ = colour_axes(moments, 0.025)
            mean, axes, _ = colour_axes(palette, 0.003)
        own = torch.cat([4 * own_mean - 2, 8 * own_axes.flatten(1)], 1)
        whole = run("whole", torch.cat([scene, own], 1)[:, :, None, None])
        grid = run("grid", run("region", x, whole)).float()
        steering = 0.3 * self.steer(whole.flatten(1))[:, :, None, None]
        curve = run("curve", F.silu(run("bend", white, steering)))
        with full_precision(pictures):
            return mix_channels(white + curve + _apply_grid(grid, white), axes, mean), grid

    def brush(self, summary: list[Tensor], styles: Sequence[tuple[Tensor, float]]) -> Brush:
        return PhotoBrush(self, summary)


def _bells(positions: Tensor, count: int) -> Tensor:
    """Smooth weights, on a new first axis, of `count` knots spread over 0..1. They add up to 1."""
    knots = torch.arange(count, device=positions.device).view(-1, *[1] * positions.dim())
    return (positions * count - 0.5 - knots).square().mul(-1.2).softmax(0)


def _apply_grid(grid: Tensor, white: Tensor) -> Tensor:
    """Each pixel's colour through the map for its place and tone. Tone keeps regions' edges."""
    down, across = (
        _bells((torch.arange(side, device=grid.device) + 0.5) / side, grid.shape[2])
        for side in white.shape[2:]
    )
    white = white.contiguous()  # Whole planes vectorise; three channels side by side do not.
    tones = (grid @ across).split(12, 1)
    affine = white.new_zeros(())
    for rows, share in zip(tones, _bells(white[:, :1].sigmoid(), len(tones)), strict=True):
        affine = affine.addcmul(down.T.expand(*rows.shape[:2], -1, -1) @ rows, share)
    *slopes, result = affine.split(3, 1)
    for slope, colour in zip(slopes, white.split(1, 1), strict=True):
        result = result.addcmul(slope, colour)
    return result


class PhotoBrush(Brush):
    """It looks at the whole picture at once, so it is only ever given a small one."""

    margin = 0
    sample_area = 192 * 192

    def __init__(self, network: PhotoNet, summary: list[Tensor]) -> None:
        super().__init__()
        self.network, self.palette, self.tints = network, summary[0], network.conditioner(summary)

    def measure(self, sample: Tensor, weight: Tensor | None = None) -> Tensor:
        moments = colour_moments(sample, weight)
        scene = self.network.glance(sample, moments, self.tints).mean((2, 3))
        return torch.cat([moments.flatten(1), scene], 1)

    def forward(self, pictures: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        moments, scene = statistics[:, :16].unflatten(1, (4, 4)), statistics[:, 16:]
        return self.network(pictures, moments, self.tints, self.palette, scene)[0]
