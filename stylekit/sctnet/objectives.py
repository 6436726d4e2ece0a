"""SCTNet's losses. Each takes content, its frames' colour moments and styles, in 0..1."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from stylekit.colour import colour_moments, luma
from stylekit.curves import apply_curves
from stylekit.features import VGG_WIDTHS
from stylekit.layers import Tint
from stylekit.marks import extract_marks, local_mean, scatter_marks
from stylekit.painter import standardise, trim
from stylekit.sctnet.artistic import ArtisticNet
from stylekit.sctnet.photo import PhotoNet
from stylekit.sctnet.presets import CompactRecipe, PhotoRecipe, Recipe
from stylekit.sctnet.published import PublishedNet, channel_moments
from stylekit.statistics import decorrelation, gram, gram_distance
from stylekit.training import losses
from stylekit.training.ccpl import Ccpl, CcplSettings

STYLE_WEIGHT = 10.0  # The paper's, beside a content weight of 1.
SMALL_NET_SEES = 0.72  # About this share of the change in content that VGG-16 sees.
OWN_MOMENTS = 0.7  # Of the crops. The others are standardised as the frame they were cut from.


def _ccpl(widths: tuple[int, ...], recipe: Recipe) -> Ccpl:
    settings = recipe.ccpl_weight, recipe.ccpl_layers, recipe.ccpl_vectors, recipe.ccpl_sampling
    return Ccpl(widths, CcplSettings(*settings))


class PublishedObjective(nn.Module):
    def __init__(self, model: PublishedNet, recipe: Recipe) -> None:
        super().__init__()
        self.model, self.ccpl = model, _ccpl(model.widths, recipe)

    def forward(self, content: Tensor, moments: Tensor, styles: Tensor) -> Tensor:
        wanted, style_maps = self.model.encoder(content), self.model.encoder(styles)
        summary = self.model.summarise_maps(style_maps[-1])
        ours = self.model.encoder(self.model(wanted[-1], channel_moments(wanted[-1]), summary))
        loss = F.mse_loss(ours[-1].float(), wanted[-1].float()) + self.ccpl(ours, wanted)
        for pair in zip(ours, style_maps, strict=True):
            variances, means = zip(*(torch.var_mean(m.float(), (2, 3)) for m in pair), strict=True)
            deviations = [(variance + 1e-5).sqrt() for variance in variances]
            loss = loss + STYLE_WEIGHT * (F.mse_loss(*means) + F.mse_loss(*deviations))
        return loss


class CompactObjective(nn.Module):
    def __init__(self, recipe: CompactRecipe, vgg: Path | None) -> None:
        super().__init__()
        self.recipe = recipe
        self.features = losses.load_loss_network(recipe.loss_network, vgg)
        target = recipe.content_target * (1 if recipe.loss_network == "vgg" else SMALL_NET_SEES)
        self.ccpl, self.balance = _ccpl(VGG_WIDTHS, recipe), losses.Balance(target)

    def judge(self, painted: Tensor, content: Tensor, styles: Tensor) -> Tensor:
        """Consecutive crops share a style, if there are fewer styles than crops."""
        count = len(styles)
        ours, wanted = self.features(painted), self.features(content)
        grams = [gram(losses.stacked(maps, count)) for maps in ours]
        style = gram_distance(grams, [gram(maps) for maps in self.features(styles)]).mean()
        deepest = [losses.stacked(maps[3], count) for maps in (ours, wanted)]
        structure = decorrelation(deepest[0], deepest[1], 1e-3).mean()
        palette = losses.palette_distance(losses.stacked(painted, count), styles)
        palette = self.recipe.palette_weight * palette
        tone = self.recipe.tone_weight * losses.tone_distance(painted, content)
        return style + tone + self.balance(structure) + palette + self.ccpl(ours, wanted)


class ArtisticObjective(CompactObjective):
    def __init__(self, model: ArtisticNet, recipe: CompactRecipe, vgg: Path | None) -> None:
        super().__init__(recipe, vgg)
        self.model = model

    def forward(self, content: Tensor, moments: Tensor, styles: Tensor) -> Tensor:
        side, some = content.shape[2], slice(-(-len(content) // 4))
        sharing = len(content) // len(styles)

        def each(values: Tensor) -> Tensor:
            return values.repeat_interleave(sharing, 0)

        marks = scatter_marks(each(extract_marks(styles)), side)[:, :, :side, :side]
        summary = self.model.summarise(styles)
        tints = {name: Tint(*map(each, tint)) for name, tint in self.model.tints(summary).items()}
        curves = self.model.curves(summary)
        # A crop that must show the whole palette without spanning it learns to flatten broad tones.
        own = torch.rand_like(moments[:, :1, :1]) < OWN_MOMENTS
        moments = torch.where(own, colour_moments(trim(content, 24)[:, :, ::3, ::3]), moments)
        standard = standardise(content, moments, self.model.painter.whitens)
        whole = self.model.painter.paint(standard, marks, tints)
        painted, overshoot = losses.clip_to_gamut(trim(whole))
        depth = losses.depth_distance(painted, each(summary[0]), trim(content), moments)
        if curves is not None:
            painted = apply_curves(painted, each(curves))

        def repaint(pictures: Tensor, marks: Tensor) -> Tensor:
            few = {name: Tint(tint.matrix[some], tint.shift[some]) for name, tint in tints.items()}
            return self.model.painter.paint(pictures, marks, few)

        again = repaint, standard[some], marks[some], whole[some]
        together, recipe = losses.stacked(painted, len(styles)), self.recipe
        loss = self.judge(painted, trim(content), styles) + overshoot + recipe.depth_weight * depth
        loss = loss + recipe.grain_weight * losses.grain_distance(together, losses.grain(styles))
        loss = loss + recipe.patch_weight * losses.patch_distance(painted, styles)
        loss = loss + recipe.framing_weight * losses.framing(*again)
        return loss + recipe.flicker_weight * losses.flicker(*again)


class PhotoObjective(CompactObjective):
    recipe: PhotoRecipe

    def __init__(self, model: PhotoNet, recipe: PhotoRecipe, vgg: Path | None) -> None:
        super().__init__(recipe, vgg)
        self.model = model

    def forward(self, content: Tensor, moments: Tensor, styles: Tensor) -> Tensor:
        summary = self.model.summarise(styles)
        graded, grid = self.model(content, moments, self.model.conditioner(summary), summary[0])
        graded, overshoot = losses.clip_to_gamut(graded)
        roughness = grid.diff(dim=2).square().mean() + grid.diff(dim=3).square().mean()
        # Detail that follows the original's brightness is neither reversed, banded nor noisy.
        ours, theirs = (each - local_mean(each, 2) for each in (graded, luma(content)))
        unfaithful = decorrelation(ours, theirs, 1e-6).mean()
        harsh = (ours.abs() - 2.5 * theirs.abs()).relu().mean()
        realism = self.recipe.smoothness_weight * (10 * roughness + 0.5 * unfaithful + 20 * harsh)
        return self.judge(graded, content, styles) + 10 * overshoot + realism
