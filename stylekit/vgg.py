"""VGG-16 up to relu4_1, for the measures and for the losses that ask for it."""

from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from stylekit.errors import StylekitError

HUB_NAME = "timm/vgg16.tv_in1k"
# torchvision's index of each convolution, and its width, in stages that end at a reluN_1.
STAGES = ({0: 64}, {2: 64, 5: 128}, {7: 128, 10: 256}, {12: 256, 14: 256, 17: 512})


class Vgg(nn.Module):
    """Pictures in 0..1 to relu1_1 ... relu`depth`_1."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, depth: int = 4, padding: str = "zeros") -> None:
        super().__init__()
        self.stages = STAGES[:depth]
        self.features = nn.ModuleDict()
        inputs = 3
        for stage in self.stages:
            for index, width in stage.items():
                self.features[str(index)] = nn.Conv2d(inputs, width, 3, 1, 1, padding_mode=padding)  # type: ignore[arg-type]
                inputs = width
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1), False)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1), False)
        self.requires_grad_(False).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pictures: Tensor) -> list[Tensor]:
        x = (pictures - self.mean) / self.deviation
        maps: list[Tensor] = []
        for stage in self.stages:
            for index in stage:
                if maps and index == max(stage):
                    x = F.max_pool2d(x, 2)
                x = self.features[str(index)](x).relu_()
            maps.append(x)
        return maps

    def rescale(self, pictures: Tensor) -> None:
        """Make each channel's mean activation on `pictures` 1, as SCTNet's loss weights assume."""
        layers = list(self.features.values())
        means: list[Tensor] = []
        hooks = [
            layer.register_forward_hook(lambda _, __, y: means.append(y.relu().mean((0, 2, 3))))
            for layer in layers
        ]
        self(pictures)
        before = torch.ones_like(self.mean).flatten()
        for layer, hook, mean in zip(layers, hooks, means, strict=True):
            hook.remove()
            mean = mean.clamp_min(0.05 * mean.mean())  # A channel may be silent on this sample.
            layer.weight.mul_(before[None, :, None, None] / mean[:, None, None, None])  # type: ignore[operator]
            layer.bias.div_(mean)  # type: ignore[operator]
            before = mean


def load_vgg(path: Path | None = None, depth: int = 4, padding: str = "zeros") -> Vgg:
    """From a safetensors file with torchvision's names, or else from Hugging Face, once."""
    path = path or _download()
    vgg = Vgg(depth, padding)
    try:
        with safe_open(path, "pt") as file:
            vgg.load_state_dict({name: file.get_tensor(name) for name in vgg.state_dict()})
    except (SafetensorError, OSError, RuntimeError) as error:
        raise StylekitError(f"{path}: not a safetensors file of VGG-16 ({HUB_NAME})") from error
    return vgg


def _download() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(HUB_NAME, "model.safetensors")
    try:
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(HUB_NAME, "model.safetensors")
        )
    except Exception as error:  # The client's transport errors differ between its releases.
        raise StylekitError(
            f"VGG-16 ({HUB_NAME}) could not be downloaded; check the network, or pass --vgg FILE"
        ) from error
