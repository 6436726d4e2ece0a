"""What the training loop asks of a method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from stylekit.modelfile import Model
from stylekit.training.data import Crops


class Lesson(nn.Module, ABC):
    """A model, its data and its losses. Build it on its device, then give it its optimisers."""

    model: Model
    crops: Sequence[Crops]
    optimisers: Sequence[torch.optim.Optimizer]
    recipe: Any  # A dataclass of every setting. It is recorded in the model file.
    subject = b""  # What else tells one run from another, such as the style picture.

    @abstractmethod
    def step(self, *batch: Tensor) -> Tensor:
        """Learn from one batch and return the loss. Must never make the host wait for a GPU."""

    def before_step(self, step: int) -> None:
        """Occasional work that may make the host wait, and so cannot be part of `step`."""

    def pace(self, step: int, progress: float) -> float:
        """The share of the full learning rate: a short warm-up, a plateau, a long descent."""
        return min(1.0, (step + 1) / 60) * min(1.0, 0.01 + (1 - progress) / 0.6)

    def preview(self) -> np.ndarray | None:
        return None


def adam(
    parameters: Iterable[Tensor], rate: float, betas: tuple[float, float] = (0.9, 0.99)
) -> torch.optim.Adam:
    """The rate is a tensor, so that a CUDA graph sees it change."""
    weights = [weight for weight in parameters if weight.requires_grad]
    device = weights[0].device
    on_cuda = device.type == "cuda"
    rate_now = torch.tensor(rate, device=device if on_cuda else "cpu")
    group = {"params": weights, "full_rate": rate}
    fused = device.type in ("cpu", "cuda")
    return torch.optim.Adam([group], rate_now, betas, fused=fused, capturable=on_cuda)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor, clip: float | None = None) -> None:
    weights = optimiser.param_groups[0]["params"]
    optimiser.zero_grad()
    loss.backward(inputs=weights)
    if clip:
        nn.utils.clip_grad_norm_(weights, clip)
    optimiser.step()
