"""The small feature network: a stand-in for VGG-16 at a sixth of the arithmetic."""

import itertools
from dataclasses import dataclass

from torch import Tensor, nn

from stylekit.layers import Layer
from stylekit.modelfile import Model

VGG_WIDTHS = (64, 128, 256, 512)


@dataclass(frozen=True)
class FeaturesConfig:
    widths: tuple[int, ...] = (32, 48, 96, 192)


class Encoder(nn.ModuleList):
    """Pictures in 0..1 to feature maps at full, half, quarter and eighth size."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__([Layer(3, widths[0])])
        for inputs, width in itertools.pairwise(widths):
            self.append(
                nn.Sequential(Layer(inputs, width, 2), *(Layer(width, width) for _ in "12"))
            )

    def forward(self, pictures: Tensor) -> list[Tensor]:
        maps = [(pictures - 0.45) * 4]
        for stage in self:
            maps.append(stage(maps[-1]))
        return maps[1:]


class FeatureNet(Model):
    """Predicts VGG-16's relu1_1, relu2_1, relu3_1 and relu4_1."""

    kind, purpose, Config = "features", "a feature network", FeaturesConfig

    def __init__(self, config: FeaturesConfig) -> None:
        super().__init__(config)
        self.encoder = Encoder(config.widths)
        self.heads = nn.ModuleList(
            Layer(inputs, outputs, 1, relu=False)
            for inputs, outputs in zip(config.widths, VGG_WIDTHS, strict=True)
        )

    def before_relu(self, pictures: Tensor, strides: tuple[int, ...]) -> list[Tensor]:
        stages = zip(self.heads, self.encoder(pictures), strides, strict=True)
        return [head(maps[:, :, ::stride, ::stride]) for head, maps, stride in stages]

    def forward(self, pictures: Tensor) -> list[Tensor]:
        # Statistics need few positions. An odd stride meets every phase of the painter's cells.
        return [maps.relu_() for maps in self.before_relu(pictures, (5, 3, 1, 1))]
