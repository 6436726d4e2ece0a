"""Model files: safetensors, with the format version and every setting in the metadata."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from stylekit.errors import StylekitError
from stylekit.files import atomic_path

FORMAT_VERSION = 1


class Model(nn.Module):
    """A network that one dataclass describes in full."""

    kind: ClassVar[str]
    purpose: ClassVar[str]
    Config: ClassVar[type]

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config = config


M = TypeVar("M", bound=Model)


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str]) -> None:
    # Copies, because safetensors refuses tensors that share memory.
    plain = {name: value.detach().cpu().contiguous().clone() for name, value in tensors.items()}
    with atomic_path(path) as draft:
        draft.write_bytes(save(plain, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    try:
        with safe_open(path, "pt") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except FileNotFoundError as error:
        raise StylekitError(f"{path}: no such model file") from error
    except (SafetensorError, OSError) as error:
        raise StylekitError(
            f"{path}: damaged, or not a safetensors file; copy it again or train it again"
        ) from error


def save_model(path: Path, model: Model, training: dict[str, Any]) -> None:
    """Weights are stored as float16. `training` records how they were made."""
    weights = dict(model.named_parameters())
    tensors = {k: v.half() if k in weights else v for k, v in model.state_dict().items()}
    if not all_finite(tensors):
        raise StylekitError(f"{path}: not written, because training diverged")
    metadata = {
        "stylekit_format": str(FORMAT_VERSION),
        "kind": model.kind,
        "config": json.dumps(asdict(model.config)),
        "training": json.dumps(training),
    }
    write_tensors(path, tensors, metadata)


def load_model(path: Path, *accepted: type[M]) -> M:
    """Open a file that holds one of the `accepted` kinds of model, on the CPU, in float32."""
    tensors, metadata = read_tensors(path)
    version = metadata.get("stylekit_format", "")
    if not version.isdecimal():
        raise StylekitError(
            f"{path}: not a stylekit model; make one with `stylekit train-single` or `train`"
        )
    if int(version) > FORMAT_VERSION:
        raise StylekitError(f"{path}: saved by a newer stylekit; upgrade stylekit to open it")
    matching = [kind for kind in accepted if kind.kind == metadata.get("kind")]
    if not matching:
        held = metadata.get("kind", "")
        advice = "; pass it as --model, with a picture as the style" if "sctnet" in held else ""
        raise StylekitError(
            f"{path}: holds a {held} model, but {accepted[0].purpose} is needed{advice}"
        )
    try:
        with torch.random.fork_rng(devices=[]):  # Opening a file leaves the caller's seed alone.
            model = matching[0](matching[0].Config(**json.loads(metadata["config"])))
        model.load_state_dict(tensors)
        if not all_finite(tensors):
            raise ValueError("weights are not finite")
    except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
        raise StylekitError(f"{path}: damaged model; copy it again or train it again") from error
    return model.eval()


def all_finite(tensors: dict[str, Tensor]) -> bool:
    return all(bool(value.sum(dtype=torch.float32).isfinite()) for value in tensors.values())
