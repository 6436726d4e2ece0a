"""Convolutions in 8-bit integers, on the oneDNN kernels inside torch's x86 builds."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

# Without VNNI, pairs of products are summed in 16 bits, which full 8-bit weights would overflow.
WEIGHT_LIMIT = 127 if torch.cpu._is_vnni_supported() else 63
HEADROOM = 1.1  # Over the extremes met in calibration. Values past it are clipped.


def is_supported() -> bool:
    vectors = torch.backends.cpu.get_cpu_capability()
    return torch.backends.mkldnn.is_available() and vectors in ("AVX2", "AVX512")


class Scale:
    """How each channel's bytes stand for its values: value = (byte - zero) x step."""

    def __init__(self, step: Tensor, zero: Tensor) -> None:
        self.step, self.zero = step, zero

    @classmethod
    def spanning(cls, low: Tensor, high: Tensor) -> "Scale":
        span = (high - low) * HEADROOM
        step = span.clamp_min(0.2 * span.mean() + 1e-6) / 255  # A quiet channel may yet wake.
        return cls(step, (-low * HEADROOM / step).round())


class Convolution:
    """Bytes to bytes. Clipping to a byte is also the ReLU, where the output's zero is 0."""

    def __init__(
        self, weight: Tensor, bias: Tensor, inputs: Scale, outputs: Scale, padding_byte: int = 0
    ) -> None:
        kernel = weight.shape[2]
        self.geometry = [2 - kernel % 2] * 2, [(kernel - 1) // 2] * 2, [1, 1], 1
        self.padding_byte = padding_byte
        weight = weight * inputs.step[:, None, None] / outputs.step[:, None, None, None]
        self.steps = weight.abs().amax((1, 2, 3)).clamp_min(1e-12) / WEIGHT_LIMIT
        whole = _round_keeping_sums(weight / self.steps[:, None, None, None])
        offset = whole.sum((2, 3)) @ (inputs.zero - padding_byte) * self.steps
        self.bias = bias / outputs.step + outputs.zero - offset
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.weight = torch.ops.onednn.qconv_prepack(
            whole.to(torch.int8).contiguous(),
            *(self.steps, 1.0, padding_byte, *self.geometry, [1, weight.shape[1], 128, 128]),
        )

    def __call__(self, x: Tensor) -> Tensor:
        return torch.ops.onednn.qconv_pointwise(
            *(x, 1.0, self.padding_byte, self.weight, self.steps, self.zeros, self.bias),
            *(*self.geometry, 1.0, 0, None, "none", [], ""),
        )


def _round_keeping_sums(weight: Tensor) -> Tensor:
    """Carry each rounding error on to the next tap, so that flat areas keep their colour."""
    running = weight.flatten(2).cumsum(2).round()
    taps = running.diff(prepend=torch.zeros_like(running[:, :, :1]))
    return taps.clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT).view_as(weight)


def extremes(maps: Tensor) -> tuple[Tensor, Tensor]:
    """Each channel's least and greatest value, with zero between them."""
    values = maps.permute(0, 2, 3, 1).flatten(0, 2)
    return values.amin(0).clamp_max(0), values.amax(0).clamp_min(0)


def cell_scale(span: float) -> Scale:
    """For a last layer, whose values from black to white span this much about zero."""
    return Scale(torch.full((12,), span / 255), torch.full((12,), 127.5))


def lay_out_cells(cells: Tensor) -> np.ndarray:
    """`unpack_cells` for one frame of bytes, to (H, W, 3). Six bytes at a time is quickest."""
    halves = cells[0].permute(1, 2, 0).numpy().view("V6")
    return halves.transpose(0, 2, 1).copy().view(np.uint8).reshape(2 * len(halves), -1, 3)


def trial_card(side: int, whitened: bool = False) -> Tensor:
    """Hard-edged blocks of several sizes, as contrasty as a standardised photograph gets."""
    generator = torch.Generator().manual_seed(0)
    card = torch.zeros(1, 3, side, side)
    for blocks, spread in ((7, 1.0), (23, 0.6), (89, 0.35)):
        noise = torch.randn(1, 4, blocks, blocks, generator=generator)
        colours = noise[:, :3] if whitened else noise[:, :1] + 0.5 * noise[:, 1:]
        card += spread * F.interpolate(colours, side)
    return card.contiguous(memory_format=torch.channels_last)
