"""The settings of `train`."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Recipe:
    """What every preset has, with the paper's values."""

    preset: str = "paper"
    photo: bool = False
    steps: int = 160_000
    batch: int = 8
    crop: int = 256
    learning_rate: float = 1e-4
    ccpl_weight: float = 5.0
    ccpl_layers: int = 3
    ccpl_vectors: int = 64
    ccpl_sampling: str = "all"


@dataclass(frozen=True)
class CompactRecipe(Recipe):
    preset: str = "default"
    steps: int = 40_000
    batch: int = 16
    crop: int = 224
    learning_rate: float = 2e-3
    ccpl_weight: float = 0.01
    loss_network: str = "vgg"
    content_target: float = 0.49
    palette_weight: float = 0.4
    tone_weight: float = 0.15
    depth_weight: float = 0.25
    patch_weight: float = 1.4
    grain_weight: float = 0.1
    flicker_weight: float = 1.0
    framing_weight: float = 4.0


@dataclass(frozen=True)
class PhotoRecipe(CompactRecipe):
    photo: bool = True
    steps: int = 8_000
    crop: int = 192
    learning_rate: float = 1e-3
    content_target: float = 0.235
    palette_weight: float = 0.35
    smoothness_weight: float = 1.0


def preset_recipe(preset: str, photo: bool, fine_tuning: bool = False) -> Recipe:
    if preset == "paper":
        return Recipe(photo=photo)
    recipe = PhotoRecipe() if photo else CompactRecipe()
    return replace(recipe, steps=2000, learning_rate=2e-4) if fine_tuning else recipe
