"""The Contrastive Coherence Preserving Loss (Wu et al., Algorithm 1 of the supplement)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

TEMPERATURE = 0.07


@dataclass(frozen=True)
class CcplSettings:
    weight: float
    layers: int = 3  # Counted from the deepest.
    vectors: int = 64  # Difference vectors a layer.
    sampling: str = "all"  # The supplement's a, b and c: "all", "one" and "range".


def sample_pairs(maps: Tensor, count: int, sampling: str, reach: int) -> tuple[Tensor, Tensor]:
    """Flat positions of `count` anchors and of one neighbour each."""
    height, width = maps.shape[2:]
    reach = min(reach if sampling == "range" else 1, (min(height, width) - 1) // 2)
    span = 2 * reach + 1
    drawn = -(-count // 8) if sampling == "all" else count
    rows, columns = (
        torch.randint(reach, side - reach, (drawn,), device=maps.device) for side in (height, width)
    )
    anchors = rows * width + columns
    if sampling == "all":
        anchors = anchors.repeat_interleave(8)[:count]
        around = torch.arange(count, device=maps.device) % 8
    else:
        around = torch.randint(span**2 - 1, (count,), device=maps.device)
    around = around + (around >= span**2 // 2)  # Skip the anchor itself.
    return anchors, anchors + (around // span - reach) * width + around % span - reach


def algorithm_1(
    generated: Tensor, content: Tensor, anchors: Tensor, neighbours: Tensor, mlp: nn.Module
) -> Tensor:
    """One layer's loss, averaged over its difference vectors. The content side gets no gradient."""

    def differences(maps: Tensor) -> Tensor:
        ends = maps.flatten(2).mT.index_select(1, torch.cat([anchors, neighbours]))
        return F.normalize(mlp(torch.sub(*ends.chunk(2, 1))).float(), dim=2)

    with torch.no_grad():
        wanted = differences(content)
    similarity = (differences(generated) @ wanted.mT).float() / TEMPERATURE
    return -similarity.log_softmax(2).diagonal(dim1=1, dim2=2).mean()


class Ccpl(nn.Module):
    """The weighted loss, summed over the deepest layers of maps with the given widths."""

    def __init__(self, widths: Sequence[int], settings: CcplSettings) -> None:
        super().__init__()
        self.settings = settings
        used = list(reversed(widths))[: settings.layers if settings.weight else 0]
        self.mlps = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width // 4))
            for width in used
        )

    def forward(self, generated: Sequence[Tensor], content: Sequence[Tensor]) -> Tensor:
        total = generated[0].new_zeros((), dtype=torch.float32)
        for above, mlp in enumerate(self.mlps):
            ours, theirs = generated[-1 - above], content[-1 - above]
            pairs = sample_pairs(ours, self.settings.vectors, self.settings.sampling, 2**above)
            total = total + algorithm_1(ours, theirs, *pairs, mlp)
        return self.settings.weight * total
