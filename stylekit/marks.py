"""Marks: the painter's noise input, made of the style's own strokes, shuffled.

A network this small cannot grow long strokes out of white noise. Given real ones, it only has to
choose where they go, and in what colour and strength.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.colour import colour_moments, whiten
from stylekit.devices import full_precision
from stylekit.patches import permutation, random_corners

PATCH = 80  # Four staggered layers of patches overlap, so about half of this shows in one piece.
STAGGER = ((0, 0), (0, 1), (1, 0), (1, 1))  # In half patches.
CANDIDATES = 5
MARK_LEVELS = 32  # As bytes, marks go in steps of 1/32.
SHEET = 16 * PATCH  # Marks repeat after this many pixels, more than a default frame is wide.


def local_mean(maps: Tensor, cell: int) -> Tensor:
    coarse = F.avg_pool2d(maps, cell, ceil_mode=True)
    coarse = F.avg_pool2d(coarse, 3, 1, 1, count_include_pad=False)
    smooth = F.interpolate(coarse, scale_factor=cell, mode="bilinear")
    return smooth[:, :, : maps.shape[2], : maps.shape[3]]


def extract_marks(styles: Tensor) -> Tensor:
    """A style's detail without its composition or palette, at nearly even strength."""
    with full_precision(styles):
        white = whiten(styles, colour_moments(styles), floor=0.02)
        detail = white - local_mean(white, 8)
        energy = detail[:, :1].square()
        floor = 0.25 * energy.mean((2, 3), keepdim=True) + 1e-3
        return (detail * (local_mean(energy, 8) + floor).rsqrt()).clamp(-3.9, 3.9)


def scatter_marks(marks: Tensor, size: int, generator: torch.Generator | None = None) -> Tensor:
    """A square of at least `size` that wraps round, filled with patches of `marks`, seamlessly."""
    batch, device = len(marks), marks.device
    across = -(-size // PATCH)
    window = torch.linspace(0.02, 0.98, PATCH // 4, device=device).mul(torch.pi).sin().log()
    window = window.repeat(across)
    marks = marks.contiguous()
    worth, corners, claims = _stroke_worth(marks), [], []
    for shift in STAGGER:
        corners.append(_best_corners(marks, worth, across**2, generator))
        # Noise bends the borders between layers, which would otherwise form a grid.
        noise = torch.randn(batch, 1, 4 * across, 4 * across, device=device, generator=generator)
        noise = F.interpolate(noise, size=len(window), mode="bicubic")
        claim = window[:, None] + window + 0.35 * noise
        claims.append(claim.roll([s * PATCH // 8 for s in shift], (2, 3)))
    shares = torch.cat(claims, 1).mul(8).softmax(1).sqrt()  # Roots keep the variance.
    sheet = marks.new_zeros(batch, 3, across * PATCH, across * PATCH)
    for shift, places, share in zip(STAGGER, corners, shares.split(1, 1), strict=True):
        share = F.interpolate(share.to(marks.dtype), scale_factor=4, mode="bilinear")[:, 0]
        for channel in range(3):  # A plane at a time vectorises, and stays in the cache.
            patches = permutation(marks[:, channel, None], places, PATCH)[:, 0]
            sheet[:, channel].addcmul_(patches.roll([s * PATCH // 2 for s in shift], (1, 2)), share)
    return sheet.contiguous(memory_format=torch.channels_last)


def _stroke_worth(marks: Tensor) -> Tensor:
    """How evenly worked the patch at every fourth pixel is: not blank paper, a frame or an eye."""
    shading = marks[:, :1].float()
    strength = F.avg_pool2d(F.avg_pool2d(shading.abs(), 4), 2, 1).clamp_max(0.6)
    evenness = F.avg_pool2d(strength, PATCH // 4 - 1, 1)
    blots = F.avg_pool2d(F.avg_pool2d(shading, 4), 2, 1).square()
    blots = F.avg_pool2d(blots, 5, 1, 2, count_include_pad=False).sqrt()
    boldest = F.max_pool2d(F.max_pool2d(blots, (PATCH // 4 - 1, 1), 1), (1, PATCH // 4 - 1), 1)
    typical, spread = boldest.mean((2, 3), keepdim=True), boldest.std((2, 3), False, True)
    evenness = evenness - 0.15 * ((boldest - typical) / (spread + 0.02)).relu()
    return evenness - _likely_motifs(evenness.shape[2], evenness.shape[3], marks.device)


def _best_corners(
    marks: Tensor, worth: Tensor, count: int, generator: torch.Generator | None
) -> Tensor:
    """Each is the best of a few random ones."""
    corners = random_corners(marks, PATCH, count * CANDIDATES, generator)
    cells = corners[..., 0] // 4 * worth.shape[3] + corners[..., 1] // 4
    scores = worth.flatten(1).gather(1, cells).view(len(marks), count, CANDIDATES)
    best = scores.argmax(2)[:, :, None, None].expand(-1, -1, 1, 2)
    return corners.view(len(marks), count, CANDIDATES, 2).gather(2, best)[:, :, 0]


def _likely_motifs(height: int, width: int, device: torch.device) -> Tensor:
    """Where signatures and captions lie, and in an upright picture the sitter's eyes and mouth."""
    down, across = (torch.linspace(-1, 1, side, device=device) for side in (height, width))
    rim = (down[:, None].abs() > 0.75) | (across.abs() > 0.88)
    face = ((down[:, None] + 0.12).abs() < 0.5) & (across.abs() < 0.62) & (height > 1.1 * width)
    return 0.15 * rim + 0.4 * face


def marks_sheet(marks: Tensor) -> Tensor:
    """The same sheet every time and on every device: a position always has the same mark."""
    return scatter_marks(marks.cpu(), SHEET, torch.Generator().manual_seed(0))
