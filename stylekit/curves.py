"""Tone curves (B, 3, KNOTS) that give a painting its style's own spread of levels.

The painter matches a style's mean and covariance. Through the curves, that is enough to leave a
woodcut with only ink and paper, which a network this small would otherwise blur into greys.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

KNOTS = 17
STRENGTH = 0.88  # The rest is a straight line, so that no tones merge and gradients always pass.


def style_curves(styles: Tensor) -> Tensor:
    """For each channel, from a bell curve of its mean and deviation to its real histogram."""
    levels = styles[:, :, ::3, ::3].float().flatten(2).sort().values
    line = torch.linspace(0, 1, KNOTS, device=styles.device)
    variance, mean = torch.var_mean(levels, 2, keepdim=True)
    ranks = torch.special.ndtr((line - mean) * (variance + 1e-5).rsqrt()).clamp(0.002, 0.998)
    bend = levels.gather(2, (ranks * levels.shape[2]).long()) - line
    for _ in range(2):  # A steep step would make edges jagged.
        bend = F.avg_pool1d(F.avg_pool1d(F.pad(bend, (1, 1), "replicate"), 2, 1), 2, 1)
    return line + STRENGTH * bend


def apply_curves(pictures: Tensor, curves: Tensor) -> Tensor:
    """To pictures (B, 3, H, W) in 0..1. One set of curves may serve the whole batch."""
    places = pictures.flatten(2) * (KNOTS - 1)
    pieces = places.detach().floor().nan_to_num().clamp(0, KNOTS - 2)
    curves = curves.expand(len(pictures), -1, -1)
    start, end = (part.gather(2, pieces.long()) for part in (curves, curves[..., 1:]))
    painted = start.lerp(end, places - pieces).view(pictures.shape)
    return painted.contiguous(memory_format=torch.channels_last)
