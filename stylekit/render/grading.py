"""Photo mode at full size: a look made on a small copy becomes a smooth field of colour maps."""

import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.render.bands import bands, planes, store, white_level

CELL = 4  # Small pixels a side that share one map.
RIDGE = 2e-4  # Where colours vary less than this, a map's slopes lean to the whole picture's.


def fit_field(before: Tensor, after: Tensor) -> Tensor:
    """(B, 12, h, w): for each place, the affine map that best takes `before` to `after` there.

    This is the guided filter with a colour guide. Each map is affine, so it cannot add an edge.
    """
    inputs = F.pad(before.permute(0, 2, 3, 1), (0, 1), value=1.0)
    both = torch.cat([inputs, after.permute(0, 2, 3, 1)], 3)
    products = (inputs[..., None] * both[..., None, :]).flatten(3).permute(0, 3, 1, 2)
    local = _smooth(F.avg_pool2d(products, CELL, ceil_mode=True))
    moments = local.permute(0, 2, 3, 1).unflatten(3, (4, 7))
    slopes = torch.eye(4, device=before.device)
    slopes[3, 3:] *= 0

    def solve(moments: Tensor, prior: Tensor) -> Tensor:
        ridge = RIDGE * slopes
        return _eliminate(
            torch.cat([moments[..., :4] + ridge, moments[..., 4:] + ridge @ prior], -1)
        )

    maps = solve(moments, solve(moments.mean((1, 2), keepdim=True), slopes[:, :3]))
    return _smooth(maps.flatten(3).permute(0, 3, 1, 2))


def _eliminate(systems: Tensor) -> Tensor:
    """Solves positive definite (..., 4, 4 + 3). Library solvers may break a CUDA graph."""
    for index in range(4):
        row = systems[..., index, :] / systems[..., index, index, None]
        systems = systems - systems[..., index, None] * row[..., None, :]
        systems[..., index, :] = row
    return systems[..., 4:]


def _smooth(maps: Tensor) -> Tensor:
    return F.avg_pool2d(maps, 3, 1, 1, count_include_pad=False)


def apply_field(field: Tensor, frames: Tensor) -> Tensor:
    """`frames` (B, H, W, 3), of 8 or 16 bits, through the field stretched over them."""
    height, width = frames.shape[1:3]
    field = field.to(frames.device).contiguous()
    field[:, 9:] *= white_level(frames)
    cells = field.shape[2]
    wide = F.interpolate(field, (cells, width), mode="bilinear")
    places = ((torch.arange(height, device=wide.device) + 0.5) * cells / height - 0.5).clamp_(
        0, cells - 1
    )
    weights = (1 - (places[:, None] - torch.arange(cells, device=wide.device)).abs()).relu_()
    result = torch.empty_like(frames)
    for rows in bands(frames):
        near = slice(max(0, rows.start * cells // height - 1), rows.stop * cells // height + 2)
        maps = (weights[rows, near] @ wide[:, :, near]).unflatten(1, (4, 3))
        colours = planes(frames[:, rows])
        for channel in range(3):
            maps[:, 3].addcmul_(maps[:, channel], colours[:, channel, None])
        store(maps[:, 3], result[:, rows])
    return result
