"""A run's whole state in one safetensors file, to resume from."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from stylekit.modelfile import read_tensors, write_tensors
from stylekit.training.lesson import Lesson


class Position(NamedTuple):
    step: int = 0
    seconds: float = 0.0


def save_checkpoint(path: Path, lesson: Lesson, identity: str, position: Position) -> None:
    tensors = {f"lesson/{name}": value for name, value in lesson.state_dict().items()}
    for number, optimiser in enumerate(lesson.optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
    metadata = {"identity": identity, "step": str(position.step), "seconds": str(position.seconds)}
    write_tensors(path, tensors, metadata)


def resume(path: Path, lesson: Lesson, identity: str) -> Position | None:
    """Restore the run saved at `path`. None if that is another run's."""
    tensors, metadata = read_tensors(path)
    if metadata.get("identity") != identity:
        return None
    lesson.load_state_dict({name: tensors[f"lesson/{name}"] for name in lesson.state_dict()})
    for number, optimiser in enumerate(lesson.optimisers):
        weights = optimiser.param_groups[0]["params"]
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            if key.startswith(f"{number}/"):
                _, index, name = key.split("/")
                weight = weights[int(index)]
                # Fused optimisers need their state laid out in memory as the weight is.
                same_shape = value.shape == weight.shape
                alike = torch.empty_like(weight).copy_(value) if same_shape else value.clone()
                state[int(index)][name] = alike
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return Position(int(metadata["step"]), float(metadata["seconds"]))
