"""Statistics of feature maps (B, C, H, W) that the measures and the losses share."""

from collections.abc import Sequence

import torch
from torch import Tensor


def gram(maps: Tensor) -> Tensor:
    vectors = maps.flatten(2)
    return (vectors @ vectors.mT).float() / vectors.shape[2]


def gram_distance(grams: Sequence[Tensor], wanted: Sequence[Tensor]) -> Tensor:
    """The `style` measure, for each picture: the mean over layers of the relative error."""
    errors = [
        torch.linalg.vector_norm(ours - theirs, dim=(1, 2))
        / torch.linalg.vector_norm(theirs, dim=(1, 2))
        for ours, theirs in zip(grams, wanted, strict=True)
    ]
    return torch.stack(errors).mean(0)


def decorrelation(maps: Tensor, wanted: Tensor, floor: float = 1e-12) -> Tensor:
    """The `content` measure, for each picture: 1 - the mean of the channels' correlations."""
    ours, theirs = (m.float() - m.mean((2, 3), True, dtype=torch.float32) for m in (maps, wanted))
    spreads = [m.square().mean((2, 3)) + floor for m in (ours, theirs)]
    return 1 - ((ours * theirs).mean((2, 3)) * (spreads[0] * spreads[1]).rsqrt()).mean(1)
