"""The encoder-decoder that paints. P²-GAN learns its weights; SCTNet tints them for each style."""

import copy
from collections.abc import Callable, Mapping, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from stylekit.colour import LUMA, colour_axes, mix_about, standardiser
from stylekit.devices import full_precision
from stylekit.layers import Layer, Tint, unpack_cells

# Context given round a picture, in training and in use, so that zero padding draws no frame.
APRON = 32


class Painter(nn.ModuleDict):
    """Level 0 works at half size, level 1 at quarter size, and so on.

    Takes a standardised picture and the style's marks, both (B, 3, H, W), and gives the painting
    as 2x2 cells (B, 12, H/2, W/2), which `unpack_cells` lays out.
    """

    def __init__(self, widths: Sequence[int], depths: Sequence[int], whitens: bool = False) -> None:
        super().__init__()
        self.depths, self.whitens = depths, whitens
        self.layout: dict[str, tuple[int, int]] = {}  # Each layer's width and level.

        def add(name: str, level: int, layer: Layer) -> None:
            self[name], self.layout[name] = layer, (layer.out_channels, level)

        add("marks", 0, Layer(3, widths[0], 4, relu=False, gain=0.5))
        for level, (inputs, width) in enumerate(zip([3, *widths], widths, strict=False)):
            add(f"down{level}", level, Layer(inputs, width, 4))
            for index in range(depths[level]):
                add(f"work{level}_{index}", level, Layer(width, width))
            if level:
                add(f"up{level}", level, Layer(width, inputs, 1, relu=False, gain=0.5))
        add("out", 0, Layer(widths[0], 12, relu=False, gain=0.2))

    @torch.no_grad()
    def initialise(self) -> None:
        """Start as a network that treats the four pixels of a cell alike.

        From random weights, training settles on detail that depends on a pixel's place in its
        cell, which shows as a fine grid and as flicker. So eight channels begin by carrying each
        pixel's light and shade straight through, and the others by being enlarged smoothly.
        """
        names = ["down0", "marks", "up1", "out", *(f"work0_{n}" for n in range(self.depths[0]))]
        down, marks, up, out, *works = (self[name].get_parameter("weight") for name in names)
        taps = torch.tensor([[0.25, 0.75, 0], [0, 0.75, 0.25]])
        bilinear = torch.einsum("yi,xj->yxij", taps, taps).reshape(4, 1, 1, 3, 3)
        out.copy_((bilinear * 3 * out[None, :3, :, :1, :1]).flatten(0, 1))
        for weight in (down, marks, up, *works):
            weight[:8] = 0
        out[:, :8] = 0
        self["down0"].get_parameter("bias")[:8] = 1
        shade = torch.tensor((1.0, 0, 0) if self.whitens else LUMA)[:, None, None]
        for channel in range(8):
            pixel, sign = channel % 4, 1 if channel < 4 else -1
            row, column = 1 + pixel // 2, 1 + pixel % 2
            # The finest detail should come from the marks, so the photo's is averaged away.
            around = down[channel, :, row - 1 : row + 2, column - 1 : column + 2]
            around[:] = sign * 0.07 * shade
            marks[channel, 0, row, column] = sign * 0.5
            out[3 * pixel, channel, 1, 1] = sign * 0.55
            for weight in works:
                weight[channel, channel, 1, 1] = 1

    @property
    def margin(self) -> int:
        """How far a pixel's influence reaches, rounded up to whole cells of the deepest level."""
        cell = 2 ** len(self.depths)
        reach = sum((depth + 1) * 2 ** (level + 1) for level, depth in enumerate(self.depths))
        return -(-(reach + cell) // cell) * cell

    def forward(
        self, picture: Tensor, marks: Tensor, tints: Mapping[str, Tint] | None = None
    ) -> Tensor:
        def run(name: str, x: Tensor, plus: Tensor | None = None) -> Tensor:
            return self[name](x, tints.get(name) if tints else None, plus)

        return walk(self.depths, run("down0", picture, run("marks", marks)), run, join)

    def paint(
        self, standard: Tensor, marks: Tensor, tints: Mapping[str, Tint] | None = None
    ) -> Tensor:
        """From standardised pictures to paintings in 0..1."""
        return unpack_cells(self(standard, marks, tints)).float() + 0.5

    def entrance(self) -> tuple[Tensor, Tensor]:
        """The first two layers as one, over 4 channels of picture and 4 of marks."""
        layers = [self.get_submodule(name) for name in ("down0", "marks")]
        weights = [F.pad(layer.get_parameter("weight"), (0, 0, 0, 0, 0, 1)) for layer in layers]
        return torch.cat(weights, 1), torch.add(*(layer.get_parameter("bias") for layer in layers))

    def folded(self, tints: Mapping[str, Tint]) -> "Painter":
        painter = copy.deepcopy(self)
        for name, tint in tints.items():
            painter[name].fold(tint)  # type: ignore[operator]
        return painter


def walk(
    depths: Sequence[int],
    entered: Tensor,
    run: Callable[[str, Tensor], Tensor],
    join: Callable[[Tensor, Tensor], Tensor],
) -> Tensor:
    """The painter's wiring from its first layer's output on, whatever runs the layers."""
    skips = [entered]
    for level in range(1, len(depths)):
        skips.append(run(f"down{level}", skips[-1]))
    x = skips.pop()
    for level in reversed(range(len(depths))):
        for index in range(depths[level]):
            x = run(f"work{level}_{index}", x)
        if level:
            x = join(run(f"up{level}", x), skips.pop())
    return run("out", x)


def join(coarse: Tensor, skip: Tensor) -> Tensor:
    # Autocast would run the upsampling, and all that follows it, in float32.
    with full_precision(coarse):
        return F.interpolate(coarse, scale_factor=2, mode="bilinear").add_(skip)


def standardise(pictures: Tensor, moments: Tensor, whitens: bool = False) -> Tensor:
    """Without its own mean and contrast, every frame spans the style's whole palette."""
    with full_precision(pictures):
        return mix_about(pictures, *standardiser(moments, whitens))


def palette_tint(style_moments: Tensor) -> Tint:
    """Takes the painter's cells from unit variance to the style's colours, less mid-grey."""
    with full_precision(style_moments):
        mean, axes, _ = colour_axes(style_moments, floor=0.003)
    each_pixel = torch.eye(4, device=axes.device)[None, :, None, :, None]
    return Tint(
        (each_pixel * axes[:, None, :, None, :]).reshape(-1, 12, 12), mean.repeat(1, 4) - 0.5
    )


def trim(pictures: Tensor, border: int = APRON) -> Tensor:
    return pictures[:, :, border:-border, border:-border]
