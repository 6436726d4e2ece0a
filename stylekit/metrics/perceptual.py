"""The `style` and `content` measures, on VGG-16's features."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stylekit.devices import from_array
from stylekit.resizing import mirror_to
from stylekit.statistics import gram
from stylekit.vgg import Vgg

BAND_AREA = 1 << 20  # VGG needs about 1 GiB for this many pixels.
OVERLAP = 48  # More than the 34 pixels that relu4_1 sees to each side.


class Description(NamedTuple):
    grams: list[Tensor]
    deepest: Tensor


@torch.inference_mode()
def describe(pixels: np.ndarray, vgg: Vgg) -> Description:
    """Works in overlapping bands, which gives the whole picture's result in less memory."""
    pixels = mirror_to(pixels, 16)
    height, width = pixels.shape[:2]
    rows = max(4 * OVERLAP, BAND_AREA // width // 8 * 8)
    sums, deepest = [], []
    for top in range(0, height, rows):
        first = max(0, top - OVERLAP)
        maps = vgg(from_array(pixels[first : top + rows + OVERLAP], vgg.mean.device))
        maps = [m[:, :, (top - first) >> n :][:, :, : rows >> n] for n, m in enumerate(maps)]
        sums.append(
            [(gram(m) * m.shape[2]).nan_to_num() / (height >> n) for n, m in enumerate(maps)]
        )
        deepest.append(maps[-1])
    return Description(
        [torch.stack(s).sum(0) for s in zip(*sums, strict=True)], torch.cat(deepest, 2)
    )
