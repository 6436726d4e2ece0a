"""Colour statistics. Moments are (B, 4, 4) means of [r, g, b, 1] times itself, so they average."""

import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.devices import full_precision

LUMA = (0.299, 0.587, 0.114)


def luma(rgb: Tensor, dim: int = 1) -> Tensor:
    red, green, blue = rgb.split(1, dim)
    return LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue


def colour_moments(pictures: Tensor, weight: Tensor | None = None) -> Tensor:
    """Pixels count by `weight` (B, 1, H, W), so hidden ones can be left out."""
    with full_precision(pictures):
        points = pictures.float().flatten(2)
        shares = torch.ones_like(points[:, :1]) if weight is None else weight.flatten(2) + 1e-9
        shares = shares / shares.sum(2, keepdim=True)
        mean = (points * shares).sum(2, keepdim=True)
        # Centred first: the rounding of a raw sum would swamp a grey picture's spread of hues.
        centred, mean = points - mean, F.pad(mean, (0, 0, 0, 1), value=1.0)
        return F.pad((centred * shares) @ centred.mT, (0, 1, 0, 1)) + mean * mean.mT


def mean_and_covariance(moments: Tensor) -> tuple[Tensor, Tensor]:
    mean = moments[:, :3, 3]
    return mean, moments[:, :3, :3] - mean[:, :, None] * mean[:, None, :]


def standardiser(moments: Tensor, whitens: bool) -> tuple[Tensor, Tensor]:
    """The mean (B, 3), and a matrix (B, 3, 3) that brings the contrast about it to 1.

    If it `whitens`, the spread of hues becomes 1 too. Floors keep a flat or grey frame quiet.
    """
    if whitens:
        flat = F.pad(moments.new_full((3, 3), 0.048**2), (0, 1, 0, 1))
        mean, _, inverse = colour_axes(moments + flat, floor=0.015)
        return mean, inverse
    mean, covariance = mean_and_covariance(moments)
    gain = (luma(luma(covariance, 1), 2) + 0.05**2).rsqrt()
    return mean, gain * torch.eye(3, device=moments.device)


def colour_axes(moments: Tensor, floor: float) -> tuple[Tensor, Tensor, Tensor]:
    """The mean, a square root A of the covariance, and A's inverse.

    This is Cholesky's root in the order luma, blue - green, red - green, so each column means
    the same in every picture. No direction's deviation is taken to be less than `floor`.
    """
    mean, left = mean_and_covariance(moments)
    left = left + floor**2 * torch.eye(3, device=moments.device)
    columns = []
    for along in (luma, lambda m: m[:, 2:3] - m[:, 1:2], lambda m: m[:, 0:1] - m[:, 1:2]):
        column = along(left)[:, 0]
        column = column * along(column).clamp_min(0.1 * floor**2).rsqrt()
        left = left - column[:, :, None] * column[:, None, :]
        columns.append(column)
    rows = [torch.linalg.cross(columns[i - 2], columns[i - 1]) for i in range(3)]
    determinant = (rows[0] * columns[0]).sum(1)[:, None, None]
    return mean, torch.stack(columns, 2), torch.stack(rows, 1) / determinant


def mix_channels(maps: Tensor, matrix: Tensor, shift: Tensor) -> Tensor:
    """matrix (B, D, C) times each position's vector of maps (B, C, H, W), plus shift (B, D)."""
    batch, channels, height, width = maps.shape
    vectors = maps.permute(0, 2, 3, 1).reshape(batch, -1, channels)
    mixed = torch.baddbmm(shift[:, None], vectors, matrix.mT.expand(batch, -1, -1))
    return mixed.view(batch, height, width, -1).permute(0, 3, 1, 2)


def mix_about(pictures: Tensor, mean: Tensor, matrix: Tensor) -> Tensor:
    """matrix (B, 3, 3) times each colour's difference from mean (B, 3)."""
    return mix_channels(pictures, matrix, -(matrix @ mean[:, :, None])[:, :, 0])


def whiten(pictures: Tensor, moments: Tensor, floor: float) -> Tensor:
    with full_precision(pictures):
        mean, _, inverse = colour_axes(moments, floor)
        return mix_about(pictures, mean, inverse)
