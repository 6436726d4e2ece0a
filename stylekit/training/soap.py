"""SOAP (Vyas et al., 2024): Adam, run along the principal axes of each weight matrix's gradients.

Neighbouring pixels are nearly equal, so a convolution's inputs are too correlated for plain Adam.
Unlike the libraries' versions, this one's step can be replayed as a CUDA graph.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM, MEMORY = 0.9, 0.99
LONGEST_SIDE = 800  # Turning a larger matrix takes more time than it saves.
TURN_EVERY = 40


class Soap(torch.optim.Optimizer):
    """Call `turn` before every step, outside any graph."""

    def __init__(self, parameters: Iterable[Tensor], rate: float) -> None:
        weights = [weight for weight in parameters if weight.requires_grad]
        rate_now = weights[0].new_tensor(rate)
        super().__init__([{"params": weights, "full_rate": rate}], {"lr": rate_now})
        for weight in weights:
            matrix = _as_matrix(weight.detach())
            state = self.state[weight]
            state.update(mean=torch.zeros_like(matrix), power=torch.zeros_like(matrix))
            if weight.dim() > 1 and max(matrix.shape) <= LONGEST_SIDE:
                for side, length in zip(("left", "right"), matrix.shape, strict=True):
                    state[side] = torch.eye(length, device=weight.device)
                    state[f"{side}_spread"] = torch.zeros_like(state[side])
        self.state[weights[0]]["count"] = weights[0].new_zeros(())

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        weights, rate = (self.param_groups[0][key] for key in ("params", "lr"))
        count = self.state[weights[0]]["count"].add_(1)
        rate = rate * (1 - MEMORY**count).sqrt() / (1 - MOMENTUM**count)
        for weight in weights:
            state, gradient = self.state[weight], _as_matrix(weight.grad)
            mean = state["mean"].lerp_(gradient, 1 - MOMENTUM)
            if "left" in state:
                for side, rows in (("left", gradient), ("right", gradient.T)):
                    state[f"{side}_spread"].addmm_(rows, rows.T, beta=MEMORY, alpha=1 - MEMORY)
                gradient, mean = (state["left"].T @ m @ state["right"] for m in (gradient, mean))
            change = mean / state["power"].lerp_(gradient.square(), 1 - MEMORY).sqrt().add_(1e-8)
            if "left" in state:
                change = state["left"] @ change @ state["right"].T
            _as_matrix(weight).addcmul_(change, rate, value=-1)

    def turn(self, step: int) -> None:
        """Now and then, find the axes anew. This makes the host wait."""
        if step % TURN_EVERY != 1 and step not in (5, 15):
            return
        for state in self.state.values():
            if "left" not in state:
                continue
            for side, power in (("left", state["power"]), ("right", state["power"].T)):
                # In doubles, since the solver can fail on the zeros that dead channels leave.
                spread = state[f"{side}_spread"].cpu().double().nan_to_num(0, 0, 0)
                axes = torch.linalg.eigh(spread).eigenvectors.to(power)
                power.copy_((axes.T @ state[side]).square() @ power)
                state[side].copy_(axes)


def _as_matrix(weight: Tensor) -> Tensor:
    """A row for each output. Of a weight, this is a view: convolutions keep their channels last."""
    return (weight.permute(0, 2, 3, 1) if weight.dim() == 4 else weight).reshape(len(weight), -1)
