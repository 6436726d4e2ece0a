"""Strength, kept colour and the mask: how much of a painting replaces the original."""

import torch
from torch import Tensor

from stylekit.colour import luma
from stylekit.render.bands import bands, planes, store, white_level


def temper(original: Tensor, painted: Tensor, amount: Tensor | float, keep_color: bool) -> Tensor:
    """On floats (B, 3, H, W)."""
    change = painted - original
    return original + amount * (luma(change) if keep_color else change)


def apply_controls(
    original: Tensor, painted: Tensor, strength: float, keep_color: bool, mask: Tensor | None
) -> Tensor:
    """On frames (B, H, W, 3). The result has the original's depth, and may reuse `painted`."""
    same_depth = painted.dtype == original.dtype
    if same_depth and strength == 1 and not keep_color and mask is None:
        return painted
    result = painted if same_depth else torch.empty_like(original)
    for rows in bands(original):
        amount = strength if mask is None else mask[rows] / 255 * strength
        levels = planes(painted[:, rows])
        if not same_depth:
            levels *= white_level(original) / white_level(painted)
        store(temper(planes(original[:, rows]), levels, amount, keep_color), result[:, rows])
    return result
