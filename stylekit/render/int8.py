"""The painter in 8-bit integers, on the oneDNN kernels inside torch's x86 builds."""

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from stylekit.brush import PainterBrush
from stylekit.colour import mean_and_contrast
from stylekit.marks import MARK_LEVELS
from stylekit.painter import join, walk
from stylekit.render.on_host import each_frame

# Without VNNI, pairs of products are summed in 16 bits, which full 8-bit weights would overflow.
WEIGHT_LIMIT = 127 if torch.cpu._is_vnni_supported() else 63
HEADROOM = 1.1  # Over the extremes met in calibration. Values past it are clipped.
CALIBRATION_SIDE = 192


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


class Int8Painter:
    def __init__(self, brush: PainterBrush) -> None:
        painter = brush.painter
        self.depths, self.entrance = painter.depths, painter.entrance()
        self.layers: dict[str, Convolution] = {}
        scales, sources = _calibrate(brush)
        self.entered = scales["down0"]
        scales["out"] = Scale(torch.full((12,), 1 / 255), torch.full((12,), 127.5))
        for name, source in sources.items():
            weight, bias = (painter[name].get_parameter(part) for part in ("weight", "bias"))
            self.layers[name] = Convolution(weight, bias, scales[source], scales[name])

    def __call__(self, pixels: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        assert marks is not None
        return each_frame(self._paint, pixels, statistics, marks.expand(len(pixels), -1, -1, -1))

    def _paint(self, pixels: np.ndarray, statistics: np.ndarray, marks: np.ndarray) -> np.ndarray:
        # Four bytes move as one number, which OpenCV interleaves at the speed of memory.
        planes = [part.view(np.int32) for part in (cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA), marks)]
        both = torch.from_numpy(cv2.merge(planes).view(np.uint8))[None].permute(0, 3, 1, 2)
        first = self._first_layer(torch.from_numpy(statistics))
        cells = walk(self.depths, first(both), lambda name, x: self.layers[name](x), _join_bytes)
        halves = cells[0].permute(1, 2, 0).numpy().view("V6")
        return halves.transpose(0, 2, 1).copy().view(np.uint8).reshape(pixels.shape)

    def _first_layer(self, statistics: Tensor) -> Convolution:
        """Standardising the picture is folded into it, so the frame's bytes go in as they are."""
        mean, contrast = mean_and_contrast(statistics[None])
        step = torch.cat([(1 / (255 * contrast[0])).expand(4), torch.full((4,), 1 / MARK_LEVELS)])
        zero = F.pad(255 * mean[0], (0, 5), value=128.0)
        return Convolution(*self.entrance, Scale(step, zero), self.entered, padding_byte=128)


def _join_bytes(coarse: Tensor, skip: Tensor) -> Tensor:
    small, large = (maps[0].permute(1, 2, 0).numpy() for maps in (coarse, skip))
    cv2.add(cv2.resize(small, None, fx=2, fy=2), large, dst=large)
    return skip


def _calibrate(brush: PainterBrush) -> tuple[dict[str, Scale], dict[str, str]]:
    """Each layer's output scale, and the layer whose scale its input has."""
    assert brush.marks is not None
    painter, side = brush.painter, CALIBRATION_SIDE
    ranges: dict[str, tuple[Tensor, Tensor]] = {}
    sources: dict[str, str] = {}
    skips: dict[str, str] = {}
    makers: dict[Tensor, str] = {}

    def note(name: str, maps: Tensor) -> Tensor:
        low, high = ranges.get(name, (maps.new_zeros(()),) * 2)
        values = maps.permute(0, 2, 3, 1).flatten(0, 2)
        ranges[name] = values.amin(0).minimum(low), values.amax(0).maximum(high)
        makers[maps] = name
        return maps

    def run(name: str, x: Tensor) -> Tensor:
        sources[name] = makers[x]
        return note(name, painter[name](x))

    def add(coarse: Tensor, skip: Tensor) -> Tensor:
        skips[makers[coarse]] = makers[skip]
        return note(makers[coarse], join(coarse, skip))

    marks = painter["marks"](brush.marks[:, :, :side, :side])
    walk(painter.depths, note("down0", painter["down0"](_test_card(), None, marks)), run, add)
    scales = {}
    for name, skip in skips.items():  # Maps that are added as bytes must share their step.
        scales[name] = Scale.spanning(ranges[name][0], ranges[name][1].maximum(ranges[skip][1]))
        scales[skip] = Scale(scales[name].step, torch.zeros_like(scales[name].zero))
    return {name: Scale.spanning(*ends) for name, ends in ranges.items()} | scales, sources


def _test_card() -> Tensor:
    """Hard-edged blocks of several sizes, as contrasty as a standardised photograph gets."""
    generator = torch.Generator().manual_seed(0)
    card = torch.zeros(1, 3, CALIBRATION_SIDE, CALIBRATION_SIDE)
    for blocks, spread in ((7, 1.0), (23, 0.6), (89, 0.35)):
        noise = torch.randn(1, 4, blocks, blocks, generator=generator)
        card += spread * F.interpolate(noise[:, :1] + 0.5 * noise[:, 1:], CALIBRATION_SIDE)
    return card.contiguous(memory_format=torch.channels_last)
