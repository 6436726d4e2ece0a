"""One step of P²-GAN training, as published and as stylekit does it by default."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from stylekit.colour import colour_moments
from stylekit.devices import from_array, mixed_precision, to_bytes, to_unit
from stylekit.features import VGG_WIDTHS
from stylekit.layers import Tint, initialise
from stylekit.marks import PATCH
from stylekit.modelfile import load_model
from stylekit.p2gan.discriminator import PatchDiscriminator, log_verdict
from stylekit.p2gan.generator import Generator, GeneratorConfig
from stylekit.p2gan.presets import STYLE_SIZES, PaperRecipe, Recipe
from stylekit.painter import APRON, palette_tint, standardise, trim
from stylekit.patches import permutation, random_corners
from stylekit.pixels import visible_part
from stylekit.resizing import mirror_to, resize, size_of, with_area
from stylekit.statistics import decorrelation, gram, gram_distance
from stylekit.training import losses
from stylekit.training.ccpl import Ccpl, CcplSettings
from stylekit.training.data import Crops, Pictures
from stylekit.training.lesson import Lesson, adam, descend
from stylekit.vgg import load_vgg


class SingleStyle(Lesson):
    """What both presets share: the style, the generator and its marks."""

    model: Generator

    def __init__(
        self,
        style: np.ndarray,
        recipe: Recipe | PaperRecipe,
        device: torch.device,
        start: Path | None,
    ) -> None:
        super().__init__()
        style = visible_part(style)
        own_size = (style.shape[0] * style.shape[1]) ** 0.5
        area = (recipe.style_size or np.clip(own_size, *STYLE_SIZES)) ** 2
        style = mirror_to(resize(style, with_area(size_of(style), area)), 2 * PATCH)
        self.recipe, self.subject = recipe, style.tobytes()
        self.model = Generator(GeneratorConfig(*style.shape[:2]))
        self.model.take_style(from_array(style))
        initialise(self.model)
        if start:
            self.model.painter = load_model(start, Generator).painter
        self.style = from_array(style, device)
        self.sheet = self.model.sheet().to(device)
        self.tints = {"out": Tint(*(part.to(device) for part in palette_tint(self.model.palette)))}
        self.ccpl = Ccpl(VGG_WIDTHS, CcplSettings(recipe.ccpl_weight))

    def paint(self, standard: Tensor, marks: Tensor) -> Tensor:
        return self.model.painter.paint(standard, marks, self.tints)

    def random_marks(self, content: Tensor) -> Tensor:
        sheets, side = self.sheet.expand(len(content), -1, -1, -1), content.shape[2]
        return permutation(sheets, random_corners(sheets, side, 1), side)

    def real_patches(self, style: Tensor, count: int, side: int) -> Tensor:
        styles, patch = style.expand(count, -1, -1, -1), self.recipe.patch
        return permutation(styles, random_corners(styles, patch, (side // patch) ** 2), patch)

    @torch.no_grad()
    def preview(self) -> np.ndarray:
        content = from_array(self.crops[0].sample(), self.style.device)
        marks = self.sheet[:, :, : content.shape[2], : content.shape[3]]
        painted = self.paint(standardise(content, colour_moments(content)), marks)
        return to_bytes(trim(torch.cat([content, painted], 3)))[0].cpu().numpy()


class PaperLesson(SingleStyle):
    recipe: PaperRecipe

    def __init__(
        self,
        style: np.ndarray,
        content: Pictures,
        recipe: PaperRecipe,
        device: torch.device,
        vgg: Path | None = None,
        start: Path | None = None,
    ) -> None:
        super().__init__(style, recipe, device, start)
        self.vgg = load_vgg(vgg, depth=4 if recipe.ccpl_weight else 1)
        self.critic = PatchDiscriminator(recipe.patch, (256, 512), batch_norm=True, magnify=0)
        self.crops = [Crops([content], 2 * recipe.batch, recipe.crop + 2 * APRON, (0.7, 0.7))]
        self.to(device)
        self.optimisers = [
            torch.optim.RMSprop(
                learner.parameters(), recipe.learning_rate, 0.9, capturable=device.type == "cuda"
            )
            for learner in (nn.ModuleList([self.model, self.ccpl]), self.critic)
        ]

    def step(self, *batch: Tensor) -> Tensor:
        """Eq. 6: two generator steps, then one for the discriminator."""
        for content, moments in zip(to_unit(batch[0]).chunk(2), batch[1].chunk(2), strict=True):
            with mixed_precision(content.device):
                painted = self.paint(standardise(content, moments), self.random_marks(content))
                painted, overshoot = losses.clip_to_gamut(trim(painted))
                ours, wanted = self.vgg(painted), self.vgg(trim(content))
                loss = self.recipe.content_weight * F.mse_loss(ours[0], wanted[0])  # Eq. 5
                loss = loss - log_verdict(self.critic(painted), pooled=True)
                loss = loss + overshoot + self.ccpl(ours, wanted)
            descend(self.optimisers[0], loss)
        real = self.real_patches(self.style, self.recipe.batch, self.recipe.crop)
        with mixed_precision(real.device):
            objective = _eq_4(self.critic, real, painted.detach(), pooled=True)
        descend(self.optimisers[1], -objective)
        return loss.detach()


class DefaultLesson(SingleStyle):
    recipe: Recipe

    def __init__(
        self,
        style: np.ndarray,
        content: Pictures,
        recipe: Recipe,
        device: torch.device,
        vgg: Path | None = None,
        start: Path | None = None,
    ) -> None:
        super().__init__(style, recipe, device, start)
        self.features = losses.load_loss_network(recipe.loss_network, vgg)
        self.critics = nn.ModuleList(
            PatchDiscriminator(recipe.patch, (48, 96), batch_norm=False, magnify=3)
            for _size in ("full", "half")
        )
        self.balance = losses.Balance(recipe.content_target)
        self.crops = [Crops([content], 4 * recipe.batch, recipe.crop // 2 + APRON, (0.6, 3.0))]
        self.to(device)
        with torch.no_grad():
            self.grams = [gram(maps) for maps in self.features(self.style)]
        self.grain = losses.grain(self.style)
        self.styles = [self.style, F.avg_pool2d(self.style, 2)]
        learners = nn.ModuleList([self.model, self.ccpl])
        self.optimisers = [
            adam(learners.parameters(), recipe.learning_rate, (0.8, 0.99)),
            adam(self.critics.parameters(), 1e-3, (0.5, 0.99)),
        ]

    def _style_distance(self, features: list[Tensor]) -> Tensor:
        """Of the crops together, and of each alone, so that an empty sky is painted boldly too."""
        alone = [
            torch.cat([gram(part) for half in maps.chunk(2, 2) for part in half.chunk(2, 3)])
            for maps in features
        ]
        together = gram_distance([grams.mean(0, keepdim=True) for grams in alone], self.grams)
        return together[0].lerp(gram_distance(alone, self.grams).mean(), self.recipe.evenness)

    def step(self, *batch: Tensor) -> Tensor:
        recipe, crops = self.recipe, to_unit(batch[0])
        content, standard = _in_fours(crops), _in_fours(standardise(crops, batch[1]))
        marks = self.random_marks(content)
        with mixed_precision(content.device):
            whole = self.paint(standard, marks)
            painted, overshoot = losses.clip_to_gamut(trim(whole))
            together = losses.stacked(painted)
            ours, wanted = self.features(painted), self.features(trim(content))
            loss = overshoot + self._style_distance(ours)
            structure = decorrelation(losses.stacked(ours[3]), losses.stacked(wanted[3]), 1e-2)[0]
            loss = loss + self.balance(structure) + self.ccpl(ours, wanted)
            loss = loss + recipe.palette_weight * losses.palette_distance(together, self.style)
            loss = loss + recipe.grain_weight * losses.grain_distance(painted, self.grain)
            loss = loss + recipe.tone_weight * losses.tone_distance(painted, trim(standard) / 4)
            some = np.s_[:, :, : crops.shape[2], : crops.shape[3]]
            flicker = losses.flicker(self.paint, standard[some], marks[some], whole[some])
            loss = loss + recipe.flicker_weight * flicker
            fakes = [painted, F.avg_pool2d(painted, 2)]
            judged = list(zip(self.critics, self.styles, fakes, strict=True))
            fooling = sum(log_verdict(critic(fake), pooled=False) for critic, _, fake in judged)
        descend(self.optimisers[0], loss - recipe.adversarial_weight * fooling, clip=2.0)
        with mixed_precision(content.device):
            objectives = [
                _eq_4(critic, self.real_patches(style, len(fake), fake.shape[2]), fake.detach())
                for critic, style, fake in judged
            ]
        descend(self.optimisers[1], -torch.stack(objectives).sum())
        return loss.detach()


def _in_fours(crops: Tensor) -> Tensor:
    """Each four crops as one 2x2 picture, so that less of the work is spent on aprons."""
    _, _, height, width = crops.shape
    grid = crops.permute(0, 2, 3, 1).reshape(-1, 2, 2, height, width, 3).transpose(2, 3)
    return grid.reshape(-1, 2 * height, 2 * width, 3).permute(0, 3, 1, 2)


def _eq_4(critic: nn.Module, real: Tensor, fake: Tensor, *, pooled: bool = False) -> Tensor:
    return log_verdict(critic(real), pooled=pooled) + log_verdict(-critic(fake), pooled=pooled)
