"""The network that doubles a painting's size and keeps its strokes' edges sharp."""

from dataclasses import dataclass

from torch import Tensor, nn

from stylekit.layers import Layer, unpack_cells
from stylekit.modelfile import Model


@dataclass(frozen=True)
class EnlargerConfig:
    width: int = 16
    depth: int = 2


class Enlarger(Model):
    kind, purpose, Config = "enlarger", "an enlarger", EnlargerConfig

    def __init__(self, config: EnlargerConfig) -> None:
        super().__init__(config)
        self.body = nn.Sequential(
            Layer(3, config.width),
            *(Layer(config.width, config.width) for _ in range(config.depth)),
        )
        self.out = Layer(config.width, 12, relu=False, gain=0.1)

    def cells(self, pictures: Tensor) -> Tensor:
        """For pictures in -1..1, the 2x2 cell that each pixel becomes."""
        return self.out(self.body(pictures))

    def forward(self, pictures: Tensor) -> Tensor:
        return unpack_cells(self.cells(2 * pictures - 1)).float() / 2 + 0.5
