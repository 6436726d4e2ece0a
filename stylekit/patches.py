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
    batch, channels, height, width = pictures.shape
    across, device = round(corners.shape[1] ** 0.5), pictures.device
    tops, lefts = corners.view(batch, across, 1, across, 2).unbind(4)
    rows = tops + torch.arange(size, device=device)[:, None]
    rows = rows + height * torch.arange(batch, device=device)[:, None, None, None]
    # A patch's row is one run of memory, so copying runs in order builds the picture.
    runs = pictures.permute(0, 2, 3, 1).flatten().unfold(0, size * channels, channels)
    grid = runs[(rows * width + lefts).flatten()]
    return grid.view(batch, across * size, across * size, channels).permute(0, 3, 1, 2)
