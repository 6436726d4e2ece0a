"""Fitting the enlarger."""

from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.devices import to_unit
from stylekit.enlarger import Enlarger, EnlargerConfig
from stylekit.layers import initialise
from stylekit.modelfile import load_model
from stylekit.painter import trim
from stylekit.training.augment import vary_style
from stylekit.training.data import Crops, Pictures
from stylekit.training.lesson import Lesson, adam, descend


@dataclass(frozen=True)
class SharpeningRecipe:
    steps: int = 12_000
    batch: int = 16
    crop: int = 96
    learning_rate: float = 3e-3
    crispness_weight: float = 0.3


class Sharpening(Lesson):
    def __init__(
        self,
        sources: list[Pictures],
        recipe: SharpeningRecipe,
        device: torch.device,
        start: Path | None = None,
    ) -> None:
        super().__init__()
        self.recipe = recipe
        self.model: Enlarger = load_model(start, Enlarger) if start else Enlarger(EnlargerConfig())
        if not start:
            initialise(self.model)
        # Drawn shapes have the clean edges that scans of paintings lack.
        sources = [*sources, Pictures.generated()]
        self.crops = [Crops(sources, recipe.batch, recipe.crop, (0.55, 1.0), vary_style)]
        self.to(device)
        self.optimisers = [adam(self.model.parameters(), recipe.learning_rate)]

    def step(self, *batch: Tensor) -> Tensor:
        wanted = to_unit(batch[0])
        ours = self.model(_spoil(F.avg_pool2d(wanted, 2)))
        ours, wanted = trim(ours, 8), trim(_steepen(wanted), 8)
        loss = F.l1_loss(ours, wanted)
        # The error alone is least for a blur, so edges must also be as steep as the original's.
        loss = loss + self.recipe.crispness_weight * F.l1_loss(_steepness(ours), _steepness(wanted))
        loss = loss + F.l1_loss(F.avg_pool2d(ours, 8), F.avg_pool2d(wanted, 8))
        descend(self.optimisers[0], loss, clip=1.0)
        return loss.detach()


def _steepen(pictures: Tensor) -> Tensor:
    """Draw each pixel to the nearer side of its edge, or softness would add up over doublings."""
    high, low = (sign * F.max_pool2d(sign * pictures, 5, 1, 2) for sign in (1, -1))
    across = (pictures - low) / (high - low + 1e-6)
    for _ in range(2):
        across = across.square() * (3 - 2 * across)
    return low + across * (high - low)


def _spoil(pictures: Tensor) -> Tensor:
    """In use the input has been resampled, or has speckles that should not grow into blocks."""
    softness, speckle = torch.rand(2, len(pictures), 1, 1, 1, device=pictures.device)
    noise = torch.randn_like(pictures[:, :1]) + 0.3 * torch.randn_like(pictures)
    detail = pictures - F.avg_pool2d(pictures, 3, 1, 1, count_include_pad=False)
    speckles = noise - F.avg_pool2d(noise, 3, 1, 1)
    busy = F.avg_pool2d(detail.abs().mean(1, keepdim=True), 5, 1, 2) + 0.01
    return pictures - 0.4 * softness * detail + speckle * busy * speckles


def _steepness(pictures: Tensor) -> Tensor:
    squares = pictures.diff(dim=2)[..., 1:].square() + pictures.diff(dim=3)[:, :, 1:].square()
    # The floor leaves faint grain out of it, which could only be made up.
    return (F.avg_pool2d(squares, 5, 2) + 0.04**2).sqrt()
