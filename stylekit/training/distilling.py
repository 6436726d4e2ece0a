"""Fitting the small feature network to VGG-16."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from stylekit.devices import mixed_precision, to_unit
from stylekit.features import FeatureNet, FeaturesConfig
from stylekit.layers import initialise
from stylekit.marks import local_mean
from stylekit.modelfile import load_model
from stylekit.training.augment import vary_style
from stylekit.training.data import Crops, Pictures
from stylekit.training.lesson import Lesson, adam, descend
from stylekit.vgg import load_vgg

STRIDES = (3, 1, 1, 1)


@dataclass(frozen=True)
class DistillingRecipe:
    steps: int = 8000
    batch: int = 48
    crop: int = 128
    learning_rate: float = 1.5e-3


class Distilling(Lesson):
    def __init__(
        self,
        sources: list[Pictures],
        recipe: DistillingRecipe,
        device: torch.device,
        vgg: Path | None = None,
        start: Path | None = None,
    ) -> None:
        super().__init__()
        self.recipe = recipe
        self.model: FeatureNet = (
            load_model(start, FeatureNet) if start else FeatureNet(FeaturesConfig())
        )
        if not start:
            initialise(self.model)
        self.teacher = load_vgg(vgg)
        self.crops = [Crops(sources, recipe.batch, recipe.crop, (0.7, 1.5), vary_style)]
        self.to(device)
        self.optimisers = [adam(self.model.parameters(), recipe.learning_rate)]

    def step(self, *batch: Tensor) -> Tensor:
        pictures = _roughen(to_unit(batch[0]))
        with mixed_precision(pictures.device):
            wanted = self.teacher(pictures)
            predicted = self.model.before_relu(pictures, STRIDES)
        errors = []
        for ours, theirs, stride in zip(predicted, wanted, STRIDES, strict=True):
            theirs = theirs[:, :, ::stride, ::stride]
            # Where VGG is silent any negative value is right; elsewhere a dead unit still learns.
            error = torch.where(theirs > 0, ours, ours.relu()) - theirs
            norms = [
                torch.linalg.vector_norm(maps, dim=(1, 2, 3), dtype=torch.float32)
                for maps in (error, theirs)
            ]
            errors.append((norms[0] / norms[1]).mean())
        loss = torch.stack(errors).mean()
        descend(self.optimisers[0], loss, clip=1.0)
        return loss.detach()


def _roughen(pictures: Tensor) -> Tensor:
    """Give half the pictures another's detail and some noise, as half-trained painters do."""
    detail = (pictures - local_mean(pictures, 4)).roll(1, 0)
    amounts = torch.rand(2, len(pictures), 1, 1, 1, device=pictures.device).mul(2).sub(1).relu()
    return (
        pictures + amounts[0] * detail + 0.04 * amounts[1] ** 2 * torch.randn_like(detail)
    ).clamp(0, 1)
