"""The patch discriminator and the adversarial objective (Eq. 3 and 4)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# Eq. 3: a patch's size is the product of the kernels, and each kernel is its own stride.
KERNELS = {9: (3, 3), 12: (4, 3), 15: (5, 3), 16: (4, 4)}


class PatchDiscriminator(nn.Module):
    """One logit for each patch of a picture, from that patch alone."""

    def __init__(
        self, patch: int, widths: tuple[int, int], *, batch_norm: bool, magnify: float
    ) -> None:
        super().__init__()
        self.patch, self.magnify = patch, magnify
        self.layers = nn.Sequential()
        for inputs, width, kernel in zip((3, widths[0]), widths, KERNELS[patch], strict=True):
            self.layers.append(nn.Conv2d(inputs, width, kernel, stride=kernel))
            if batch_norm:
                self.layers.append(nn.BatchNorm2d(width))
            self.layers.append(nn.LeakyReLU(0.2))
        self.layers.append(nn.Conv2d(widths[1], 1, 1))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pictures: Tensor) -> Tensor:
        height, width = (side - side % self.patch for side in pictures.shape[2:])
        x = pictures[:, :, :height, :width] * 2 - 1
        if self.magnify:
            # Strokes are faint beside a patch's mean colour, which would otherwise decide alone.
            means = F.interpolate(F.avg_pool2d(x, self.patch), scale_factor=self.patch)
            x = x + self.magnify * (x - means)
        return self.layers(x).float()


def log_verdict(logits: Tensor, *, pooled: bool) -> Tensor:
    """Eq. 4's mean log D; pass negated logits for log(1 - D).

    The paper's D is `pooled`: it averages the patches' probabilities before the logarithm.
    """
    if pooled:
        return (logits.sigmoid().mean((1, 2, 3)) + 1e-8).log().mean()
    return F.logsigmoid(logits).mean()
