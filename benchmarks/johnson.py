"""JohnsonNet, the baseline that speed figures are multiples of: eager, fp32, random weights."""

import torch
from torch import Tensor, nn


def layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.ReflectionPad2d(kernel // 2),
        nn.Conv2d(inputs, outputs, kernel, stride),
        nn.InstanceNorm2d(outputs, affine=True),
    )


class Residual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(layer(128, 128, 3), nn.ReLU(), layer(128, 128, 3))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


def johnson_net() -> nn.Module:
    torch.manual_seed(0)
    return nn.Sequential(
        *(layer(3, 32, 9), nn.ReLU()),
        *(layer(32, 64, 3, 2), nn.ReLU()),
        *(layer(64, 128, 3, 2), nn.ReLU()),
        *(Residual() for _ in range(5)),
        *(nn.Upsample(scale_factor=2), layer(128, 64, 3), nn.ReLU()),
        *(nn.Upsample(scale_factor=2), layer(64, 32, 3), nn.ReLU()),
        *(nn.ReflectionPad2d(4), nn.Conv2d(32, 3, 9)),
    ).eval()
