"""Loss terms that both methods' default presets use."""

from collections.abc import Callable
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from stylekit import catalog
from stylekit.colour import colour_axes, colour_moments, luma, whiten
from stylekit.devices import full_precision
from stylekit.features import FeatureNet
from stylekit.modelfile import load_model
from stylekit.painter import APRON, standardise, trim
from stylekit.statistics import decorrelation
from stylekit.vgg import load_vgg


def load_loss_network(name: str, vgg: Path | None) -> nn.Module:
    """Either gives VGG-16's four reluN_1 maps: "vgg" exactly, "small" quickly and offline."""
    network = load_vgg(vgg) if name == "vgg" else load_model(catalog.FEATURES, FeatureNet)
    return network.requires_grad_(False)


def clip_to_gamut(pictures: Tensor) -> tuple[Tensor, Tensor]:
    """The pictures as they will be saved, with gradients let through, and a cost for overshoot."""
    clipped = pictures.detach().clamp(0, 1)
    overshoot = (pictures - clipped).square().mean()
    return pictures + (clipped - pictures.detach()), overshoot


def stacked(pictures: Tensor, count: int = 1) -> Tensor:
    """Crops stacked into `count` tall pictures: together, not each alone, they show the style."""
    _, channels, _, width = pictures.shape
    return pictures.permute(0, 2, 3, 1).reshape(count, -1, width, channels).permute(0, 3, 1, 2)


def palette_distance(pictures: Tensor, styles: Tensor, samples: int = 2048) -> Tensor:
    """Sliced Wasserstein distance between the colours, which notices a missing rare colour.

    It is in units of the style's own spread, or hues would count for nothing beside brightness.
    """
    with full_precision(pictures):
        directions = F.normalize(torch.randn(12, 3, device=pictures.device))
        directions = directions @ colour_axes(colour_moments(styles), floor=0.02)[2]

        def quantiles(source: Tensor) -> Tensor:
            colours = source.flatten(2)
            chosen = torch.randint(colours.shape[2], (samples,), device=source.device)
            return (directions @ colours.index_select(2, chosen)).sort(2).values

        return (quantiles(pictures) - quantiles(styles)).square().mean((1, 2)).sqrt().mean()


def patch_distance(pictures: Tensor, styles: Tensor) -> Tensor:
    """Sliced Wasserstein distance between the detail of small patches, at three scales.

    Gram matrices cannot tell a few crisp edges from a photograph's even, faint texture. This can.
    Crops that share a style meet it alone at the finest scale, so that a sky has strokes, and
    together at the others, so that it is not filled with invented shapes.
    """
    with full_precision(pictures):
        moments = colour_moments(styles)
        distances: list[Tensor] = []
        shared = moments.repeat_interleave(len(pictures) // len(styles), 0)
        both = [whiten(pictures, shared, floor=0.02), whiten(styles, moments, floor=0.02)]
        for stride in (5, 3, 1):
            filters = F.avg_pool2d(torch.randn(32, 3, 6, 6, device=pictures.device), 2, 1)
            filters[:, 1:] *= 0.6  # Shade matters more than hue.
            filters = filters - filters.mean((2, 3), keepdim=True)
            filters = F.normalize(filters.flatten(1)).view_as(filters)
            ours, theirs = (F.conv2d(each, filters, stride=stride) for each in both)
            if distances:
                ours = stacked(ours, len(styles))
            ours, theirs = (each.flatten(2).sort().values for each in (ours, theirs))
            theirs = F.interpolate(theirs, ours.shape[2], mode="nearest-exact")
            theirs = theirs.repeat_interleave(len(ours) // len(styles), 0)
            error, size = (each.abs().mean((1, 2)) for each in (ours - theirs, theirs))
            distances.append((error / (size + 0.05)).mean())
            both = [F.avg_pool2d(each, 2) for each in both]
        return torch.stack(distances).mean()


def tone_distance(pictures: Tensor, content: Tensor) -> Tensor:
    """Whether light and dark masses stay where they were. Edges alone would leave halos."""
    ours, theirs = (F.avg_pool2d(luma(each), 8) for each in (pictures, content))
    return decorrelation(ours, theirs, 1e-3).mean()


def depth_distance(painted: Tensor, palette: Tensor, content: Tensor, moments: Tensor) -> Tensor:
    """Whether a broad shadow lies as deep within the style's range as within its frame's."""
    ours, theirs = (
        F.avg_pool2d(luma(standardise(*pair)), 16)
        for pair in ((painted, palette), (content, moments))
    )
    theirs = 1.3 * (theirs / 1.3).tanh()  # Highlights keep room for marks.
    return ((ours - theirs).square().mean((1, 2, 3)) + 1e-4).sqrt().mean()


def grain(pictures: Tensor) -> Tensor:
    """How the signs of a pixel's steps to its 8 neighbours go together: a smooth view of LBP."""
    with full_precision(pictures):
        grey = luma(pictures)[:, 0]
        height, width = (side - 2 for side in grey.shape[1:])
        shifted = [
            grey[:, y : y + height : 3, x : x + width : 3] for y in range(3) for x in range(3)
        ]
        centre = shifted.pop(4)
        signs = F.softsign((torch.stack(shifted, 1) - centre[:, None]).flatten(2) * 255)
        return signs @ signs.mT / signs.shape[2]


def grain_distance(pictures: Tensor, wanted: Tensor) -> Tensor:
    return torch.linalg.vector_norm(grain(pictures) - wanted, dim=(1, 2)).mean() / 8


def flicker(
    paint: Callable[[Tensor, Tensor], Tensor], standard: Tensor, marks: Tensor, painted: Tensor
) -> Tensor:
    """How much a painting changes when its inputs move by a few pixels and gain sensor noise.

    A network that scores well has no grid of its own, and holds still on video.
    """
    # Odd moves are the hard ones, so at least one of the two always is.
    draws = torch.randint(12, (3,), device=standard.device)
    parity = draws[2] % 3 + 1
    down, right = draws[0] % 4 * 2 + parity % 2, draws[1] % 4 * 2 + parity // 2

    def moved(maps: Tensor) -> Tensor:
        rows, columns = (torch.arange(side, device=maps.device) for side in maps.shape[2:])
        pixels = maps.permute(0, 2, 3, 1).index_select(1, (rows + down) % len(rows))
        return pixels.index_select(2, (columns + right) % len(columns)).permute(0, 3, 1, 2)

    noisy = standard + 0.03 * torch.randn_like(standard[:, :1])
    again = paint(moved(noisy), moved(marks))
    change = (again - moved(painted))[:, :, 28:-36, 28:-36]
    return (change.square().mean() + 1e-8).sqrt()


def framing(
    paint: Callable[[Tensor, Tensor], Tensor], standard: Tensor, marks: Tensor, painted: Tensor
) -> Tensor:
    """How much the padding shows beyond the apron.

    Left free, a network finds the border by it, and hides what the style asks for in a frame.
    """
    cut = APRON // 2
    return trim(paint(trim(standard, cut), trim(marks, cut)) - trim(painted, cut)).abs().mean()


class Balance(nn.Module):
    """Weighs a loss so that it settles at `target`, whatever the style pulls against it with."""

    log_weight: Tensor

    def __init__(self, target: float) -> None:
        super().__init__()
        self.target = target
        self.register_buffer("log_weight", torch.tensor(-0.5))

    def forward(self, loss: Tensor) -> Tensor:
        excess = (loss.detach() / self.target - 1).clamp(-0.3, 0.3)
        self.log_weight.add_(0.02 * excess).clamp_(-3.5, 1.5)
        return self.log_weight.exp() * loss
