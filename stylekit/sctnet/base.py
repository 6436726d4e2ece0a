"""What every SCTNet can do, and the covariance transformation that they share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor

from stylekit.brush import Brush
from stylekit.modelfile import Model
from stylekit.statistics import gram

REDUCED = 32  # Channels that the covariance is taken over.


class SctNet(Model, ABC):
    purpose = "an SCTNet from `stylekit train`"
    photo: bool

    @abstractmethod
    def summarise(self, styles: Tensor) -> list[Tensor]:
        """All the network needs to know of each style picture (B, 3, H, W), as statistics."""

    @abstractmethod
    def brush(self, summary: list[Tensor], styles: Sequence[tuple[Tensor, float]]) -> Brush: ...

    @torch.no_grad()
    def prepare(self, styles: Sequence[tuple[Tensor, float]]) -> Brush:
        """A brush for pictures whose shares add up to 1. A blend mixes their statistics."""
        shares = [[part * share for part in self.summarise(style)] for style, share in styles]
        return self.brush(
            [torch.stack(parts).sum(0) for parts in zip(*shares, strict=True)], styles
        )


def reduced_covariance(maps: Tensor, reduce: torch.nn.Module) -> Tensor:
    """(B, 32, 32): of the style's features, centred and then reduced."""
    return gram(reduce(maps - maps.mean((2, 3), keepdim=True)))
