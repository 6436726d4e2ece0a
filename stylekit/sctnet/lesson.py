"""One step of SCTNet training, on one device or on several."""

from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
import torch.distributed as distributed
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from stylekit import catalog
from stylekit.devices import from_array, mixed_precision, to_bytes, to_unit
from stylekit.errors import StylekitError
from stylekit.features import FeatureNet
from stylekit.layers import initialise
from stylekit.modelfile import load_model
from stylekit.painter import APRON, trim
from stylekit.sctnet.artistic import ArtisticConfig, ArtisticNet
from stylekit.sctnet.base import SctNet
from stylekit.sctnet.objectives import ArtisticObjective, PhotoObjective, PublishedObjective
from stylekit.sctnet.photo import PhotoConfig, PhotoNet
from stylekit.sctnet.presets import CompactRecipe, PhotoRecipe, Recipe
from stylekit.sctnet.published import PublishedConfig, PublishedNet
from stylekit.training.augment import vary_look, vary_style
from stylekit.training.data import Crops, Pictures
from stylekit.training.lesson import Lesson, adam, descend
from stylekit.training.soap import Soap
from stylekit.vgg import load_vgg


class SctLesson(Lesson):
    model: SctNet
    recipe: Recipe

    def __init__(
        self,
        content: Pictures,
        styles: Pictures,
        recipe: Recipe,
        device: torch.device,
        vgg: Path | None = None,
        start: Path | None = None,
    ) -> None:
        super().__init__()
        self.recipe, self.subject = recipe, str(start).encode()
        batch, crop = recipe.batch, recipe.crop
        objective: nn.Module
        if isinstance(recipe, PhotoRecipe):
            photo = load_model(start, PhotoNet) if start else _fresh(PhotoNet(PhotoConfig()))
            self.model, objective = photo, PhotoObjective(photo, recipe, vgg)
            self.crops = [
                Crops([content], batch, crop, (0.5, 0.9)),
                Crops([styles], batch, crop, (0.5, 1.2), vary_look),
            ]
        elif isinstance(recipe, CompactRecipe):
            config = ArtisticConfig(whitens=True, curves=True)
            net = load_model(start, ArtisticNet) if start else _fresh(ArtisticNet(config))
            self.model, objective = net, ArtisticObjective(net, recipe, vgg)
            pairs = batch if batch % 2 else batch // 2
            self.crops = [
                Crops([content], batch, crop + 2 * APRON, (0.7, 1.6)),
                Crops([styles], pairs, crop + 3 * APRON, (0.7, 1.3), vary_style),
            ]
        else:
            self.crops = [Crops([source], batch, crop) for source in (content, styles)]
            paper = self._published(start, vgg)
            self.model, objective = paper, PublishedObjective(paper, recipe)
        self.objective = objective.to(device)
        # Only its call is kept, so that a checkpoint's names do not depend on the process count.
        shared = DistributedDataParallel(objective) if distributed.is_initialized() else objective
        self.loss = shared.__call__
        if isinstance(recipe, CompactRecipe):
            self.optimisers = [Soap(objective.parameters(), recipe.learning_rate)]
        else:
            self.optimisers = [adam(objective.parameters(), recipe.learning_rate, (0.9, 0.999))]

    def _published(self, start: Path | None, vgg: Path | None) -> PublishedNet:
        if start:
            model = load_model(start, PublishedNet)
            if model.photo != self.recipe.photo:
                raise StylekitError(
                    f"{start}: trained {'with' if model.photo else 'without'} --photo"
                )
            return model
        model = PublishedNet(PublishedConfig(self.recipe.photo))
        model.encoder = load_vgg(vgg, len(model.widths), padding="reflect")
        rng = np.random.default_rng(0)
        samples = [crops._replace(number=8).batch(0, rng)[0] for crops in self.crops]
        model.encoder.rescale(to_unit(torch.cat(samples)))
        return model

    def before_step(self, step: int) -> None:
        if isinstance(optimiser := self.optimisers[0], Soap):
            optimiser.turn(step)

    def pace(self, step: int, progress: float) -> float:
        if isinstance(self.recipe, CompactRecipe):
            return super().pace(step, progress)
        return 1 / (1 + 5e-5 * step)

    def step(self, *batch: Tensor) -> Tensor:
        content, moments, styles, _ = batch
        with mixed_precision(content.device):
            loss = self.loss(to_unit(content), moments, to_unit(styles))
        descend(self.optimisers[0], loss, 1.0 if isinstance(self.recipe, CompactRecipe) else None)
        return loss.detach()

    @torch.no_grad()
    def preview(self) -> np.ndarray:
        device = next(self.model.parameters()).device
        content, style = (from_array(crops.sample(), device) for crops in self.crops)
        brush = self.model.prepare([(style, 1.0)]).to(device)
        side = content.shape[2]
        marks = None if brush.marks is None else brush.marks[:, :, :side, :side]
        row = [content, style, brush(content, brush.measure(content), marks)]
        return to_bytes(torch.cat([trim(each) for each in row], 3))[0].cpu().numpy()


Compact = TypeVar("Compact", ArtisticNet, PhotoNet)


def _fresh(model: Compact) -> Compact:
    initialise(model)
    fitted = load_model(catalog.FEATURES, FeatureNet).encoder
    for ours, theirs in zip(model.conditioner.encoder, fitted, strict=False):
        ours.load_state_dict(theirs.state_dict())
    return model
