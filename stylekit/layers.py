"""The convolution that every compact network is made of, and the style that folds into it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from stylekit.colour import mix_channels


class Tint(NamedTuple):
    """An affine map of a layer's output channels, one for each picture of a batch."""

    matrix: Tensor  # (B, C, C)
    shift: Tensor  # (B, C)

    def then(self, other: "Tint") -> "Tint":
        shift = (other.matrix @ self.shift[:, :, None])[:, :, 0] + other.shift
        return Tint(other.matrix @ self.matrix, shift)


class Layer(nn.Conv2d):
    """Convolution, tint, sum and ReLU. An even kernel halves the size."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 3, *, relu: bool = True, gain: float = 1.0
    ) -> None:
        super().__init__(inputs, outputs, kernel, 2 - kernel % 2, (kernel - 1) // 2)
        self.relu, self.gain = relu, gain
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def reset_parameters(self) -> None:
        """Left to `initialise`, so that opening a model file draws no random numbers."""

    @torch.no_grad()
    def initialise(self) -> None:
        assert self.bias is not None
        nn.init.kaiming_normal_(self.weight, nonlinearity="relu" if self.relu else "linear")
        self.weight *= self.gain
        self.bias.zero_()
        if self.in_channels == self.out_channels and self.stride == (1, 1):
            # Starting near the identity trains like a residual block, and costs nothing to run.
            middle = self.kernel_size[0] // 2
            self.weight *= 0.3
            self.weight[:, :, middle, middle].diagonal().add_(0.9)

    def forward(self, x: Tensor, tint: Tint | None = None, plus: Tensor | None = None) -> Tensor:
        y = super().forward(x)
        if tint is not None:
            y = mix_channels(y, *tint)
        if plus is not None:
            y = y + plus
        if not self.relu:
            return y
        return y.relu() if y.requires_grad else y.relu_()

    @torch.no_grad()
    def fold(self, tint: Tint) -> None:
        """Take one picture's tint into the weights."""
        assert self.bias is not None
        self.weight.copy_(torch.einsum("oc,cihw->oihw", tint.matrix[0], self.weight))
        self.bias.copy_(tint.matrix[0] @ self.bias + tint.shift[0])


def initialise(network: nn.Module) -> None:
    """Give a new network its starting weights, the innermost parts first."""
    network.apply(lambda part: part.initialise() if hasattr(part, "initialise") else None)  # type: ignore[operator]


def unpack_cells(cells: Tensor) -> Tensor:
    """Pixel shuffle for 12 channels ordered (row, column, colour), which keeps pixels whole."""
    batch, _, height, width = cells.shape
    rows = cells.permute(0, 2, 3, 1).reshape(batch, height, width, 2, 6).transpose(2, 3)
    return rows.reshape(batch, 2 * height, 2 * width, 3).permute(0, 3, 1, 2)
