"""SCTNet as published: VGG, one simple covariance transformation, and VGG's mirror image."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from stylekit.brush import Brush
from stylekit.colour import mix_channels
from stylekit.features import VGG_WIDTHS
from stylekit.sctnet.base import REDUCED, SctNet, reduced_covariance
from stylekit.vgg import Vgg


@dataclass(frozen=True)
class PublishedConfig:
    photo: bool = False


class PublishedNet(SctNet):
    kind, Config = "sctnet-paper", PublishedConfig

    def __init__(self, config: PublishedConfig) -> None:
        super().__init__(config)
        self.photo = config.photo
        self.widths = VGG_WIDTHS[: 3 if config.photo else 4]
        self.encoder = Vgg(len(self.widths), padding="reflect")
        self.reduce_content = _reducer(self.widths[:0:-1], kernel=1)
        self.reduce_style = _reducer(self.widths[:0:-1], kernel=3)
        self.restore = nn.Conv2d(REDUCED, self.widths[-1], 1)
        self.decoder = nn.Sequential()
        for index, layer in reversed(list(self.encoder.features.items())):
            assert isinstance(layer, nn.Conv2d)
            self.decoder.append(_convolution(layer.out_channels, layer.in_channels, 3))
            if index != "0":
                self.decoder.append(nn.ReLU())
            if any(int(index) == max(stage) for stage in self.encoder.stages[1:]):
                self.decoder.append(nn.Upsample(scale_factor=2))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def summarise(self, styles: Tensor) -> list[Tensor]:
        return self.summarise_maps(self.encoder(styles)[-1])

    def summarise_maps(self, maps: Tensor) -> list[Tensor]:
        return [maps.mean((2, 3)), reduced_covariance(maps, self.reduce_style)]

    def forward(self, maps: Tensor, statistics: Tensor, summary: list[Tensor]) -> Tensor:
        """Transform the content's deepest maps, and decode them."""
        mean, power = statistics[:, :, :, None, None].unbind(1)
        reduced = self.reduce_content((maps - mean) * ((power - mean**2).relu() + 1e-5).rsqrt())
        style_mean, covariance = summary
        transformed = mix_channels(reduced, covariance, covariance.new_zeros(1, REDUCED))
        return self.decoder(self.restore(transformed) + style_mean[:, :, None, None]).float()

    def brush(self, summary: list[Tensor], styles: Sequence[tuple[Tensor, float]]) -> Brush:
        return PublishedBrush(self, summary)


def channel_moments(maps: Tensor, weight: Tensor | None = None) -> Tensor:
    """(B, 2, C): each channel's mean and mean square."""
    powers = torch.stack([maps.float(), maps.float().square()], 1)
    if weight is None:
        return powers.mean((3, 4))
    weight = (
        nn.functional.adaptive_avg_pool2d(weight, (maps.shape[2], maps.shape[3]))[:, None] + 1e-9
    )
    return (powers * weight).sum((3, 4)) / weight.sum((3, 4))


def _convolution(inputs: int, outputs: int, kernel: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, padding_mode="reflect")


def _reducer(widths: Sequence[int], kernel: int) -> nn.Sequential:
    layers = nn.Sequential()
    for inputs, outputs in itertools.pairwise(widths):
        layers.extend([_convolution(inputs, outputs, kernel), nn.ReLU()])
    return layers.append(nn.Conv2d(widths[-1], REDUCED, 1))


class PublishedBrush(Brush):
    margin = 72
    sample_area = 768 * 768
    pixel_cost = 6

    def __init__(self, network: PublishedNet, summary: list[Tensor]) -> None:
        super().__init__()
        self.network, self.summary = network, summary

    def measure(self, sample: Tensor, weight: Tensor | None = None) -> Tensor:
        return channel_moments(self.network.encoder(sample)[-1], weight)

    def forward(self, pictures: Tensor, statistics: Tensor, marks: Tensor | None) -> Tensor:
        return self.network(self.network.encoder(pictures)[-1], statistics, self.summary)
