"""P²-GAN's patch permutation, which also lays out the marks that both methods paint with."""

import torch
from torch import Tensor


def random_corners(
    pictures: Tensor, size: int, count: int, generator: torch.Generator | None = None
) -> Tensor:
    """Eq. 1: (B, count, 2) top-left corners, the two coordinates drawn independently."""
    batch, _, height, width = pictures.shape
    corners = [
        torch.randint(side - size + 1, (batch, count), device=pictures.device, generator=generator)
        for side in (height, width)
    ]
    return torch.stack(corners, 2)


def permutation(pictures: Tensor, corners: Tensor, size: int) -> Tensor:
    """Eq. 2: the T² patches at `corners`, as one picture of T x T patches."""
    batch, channels = pictures.shape[:2]
    across = round(corners.shape[1] ** 0.5)
    windows = pictures.permute(0, 2, 3, 1).unfold(1, size, 1).unfold(2, size, 1)
    index = torch.arange(batch, device=pictures.device)[:, None]
    patches = windows.permute(0, 1, 2, 4, 5, 3)[index, corners[..., 0], corners[..., 1]]
    grid = patches.reshape(batch, across, across, size, size, channels).transpose(2, 3)
    return grid.reshape(batch, across * size, across * size, channels).permute(0, 3, 1, 2)
