"""A photorealistic look as a 3D look-up table, in the .cube format."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.files import atomic_path

SIDE = 33
SAMPLES = 200_000
DOUBT = 3.0  # A node with this many pixels near it moves half-way to what they ask for.


def fit_lut(pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> Tensor:
    """(1, 3, blue, green, red), from pictures of bytes before and after grading.

    Coarse tables come first, so colours that the pictures lack follow from those they have.
    """
    both = np.concatenate([np.dstack(pair).reshape(-1, 6) for pair in pairs])
    chosen = np.random.default_rng(0).integers(len(both), size=SAMPLES)
    before, after = (torch.from_numpy(both[chosen]) / 255).split(3, 1)
    places = (2 * before - 1).view(1, 1, 1, -1, 3)

    def look_up(table: Tensor) -> Tensor:
        return F.grid_sample(table, places, align_corners=True)[0, :, 0, 0].T

    steps = torch.linspace(0, 1, SIDE)
    table = torch.stack(torch.meshgrid(steps, steps, steps, indexing="ij")[::-1])[None]
    for side in (2, 3, 5, 9, 17):
        # The look-up's gradient spreads each pixel's wish over the nodes round its colour.
        spread = torch.func.vjp(look_up, torch.zeros(1, 3, side, side, side))[1]
        counts = spread(torch.ones_like(after))[0] + DOUBT * SAMPLES / 10_000
        for _ in range(4):
            change = spread(after - look_up(table))[0] / counts
            table += F.interpolate(change, (SIDE,) * 3, mode="trilinear", align_corners=True)
    return table.clamp(0, 1)


def write_cube(path: Path, table: Tensor) -> None:
    with atomic_path(path) as draft:
        header = f'TITLE "stylekit"\nLUT_3D_SIZE {table.shape[2]}'
        np.savetxt(draft, table[0].flatten(1).T.numpy(), "%.6f", header=header, comments="")
