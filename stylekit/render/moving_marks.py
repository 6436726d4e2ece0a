"""Marks that travel with what they paint, placed to a part of a pixel."""

import itertools

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.resizing import Size

SUBPIXELS = 3
BLOCK = 4  # Pixels a side that move together.
REACH = 4  # Of the Lanczos filter.


def shifted_sheets(sheet: Tensor) -> Tensor:
    """Bytes (S, S, 4), moved by every part of a pixel, as (SUBPIXELS², S + BLOCK, S + BLOCK).

    Each number is one pixel's four bytes. The extra rows and columns wrap round.
    """
    side = len(sheet) + BLOCK
    padded = cv2.copyMakeBorder(sheet.numpy(), *(REACH, REACH + BLOCK) * 2, cv2.BORDER_WRAP)
    distances = np.arange(1 - REACH, 1 + REACH) - np.arange(SUBPIXELS)[:, None] / SUBPIXELS
    filters = np.sinc(distances) * np.sinc(distances / REACH)
    filters /= filters.sum(1, keepdims=True)
    sheets = np.empty((SUBPIXELS**2, side, side, 4), np.uint8)
    for moved, (down, across) in zip(sheets, itertools.product(filters, repeat=2), strict=True):
        moved[:] = cv2.sepFilter2D(padded, -1, across, down, anchor=(REACH - 1,) * 2)[
            REACH:-REACH, REACH:-REACH
        ]
    return torch.from_numpy(sheets.view(np.int32)[..., 0])


def displace(sheets: Tensor, offsets: Tensor, size: Size, apron: int, canvas: Size) -> Tensor:
    """The marks (B, H, W, 4) under a canvas, moved by coarse `offsets` over a frame of `size`."""
    side, device = sheets.shape[1], sheets.device
    columns, rows = (length // BLOCK for length in canvas)
    across, down = (-(-length // BLOCK) for length in size)
    border = apron // BLOCK
    moves = F.interpolate(offsets.permute(0, 3, 1, 2), (down, across), mode="nearest-exact")
    moves = F.pad(
        moves, (border, columns - across - border, border, rows - down - border), "replicate"
    )
    # Floats, whose division is vectorised. They hold these whole numbers exactly.
    moves = (moves * SUBPIXELS).round_().contiguous()
    whole = ((moves + 0.5) / SUBPIXELS).floor_()
    parts = moves - SUBPIXELS * whole
    whole[:, 0] += torch.arange(0, canvas[0], BLOCK, device=device)
    whole[:, 1] += torch.arange(0, canvas[1], BLOCK, device=device)[:, None]
    whole -= ((whole + 0.5) / (side - BLOCK)).floor_() * (side - BLOCK)
    top = (parts[:, 1] * SUBPIXELS + parts[:, 0]) * side + whole[:, 1]
    corners = top.int() * side + whole[:, 0].int()
    inside = torch.arange(BLOCK, dtype=torch.int32, device=device)
    places = (corners[..., None] + inside).flatten(2)[:, :, None] + side * inside[:, None]
    marks = sheets.flatten().index_select(0, places.flatten())
    return marks.view(torch.uint8).view(len(offsets), canvas[1], canvas[0], 4)
