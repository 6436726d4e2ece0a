"""The settings of `train-single`."""

from dataclasses import dataclass

# By default a style is brought within these sizes: on a large scan a patch sees only canvas.
STYLE_SIZES = (160, 416)


@dataclass(frozen=True)
class Recipe:
    preset: str = "default"
    steps: int = 1100
    minutes: float | None = 4.7  # Only a machine that is behind has its run cut to this.
    style_size: int | None = None  # The style is learned at the area of a square this wide.
    patch: int = 9
    batch: int = 1
    crop: int = 224
    learning_rate: float = 3e-3
    loss_network: str = "small"
    content_target: float = 0.56
    evenness: float = 0.5
    adversarial_weight: float = 0.12
    palette_weight: float = 0.25
    tone_weight: float = 0.15
    grain_weight: float = 0.5
    flicker_weight: float = 1.0
    ccpl_weight: float = 0.0


@dataclass(frozen=True)
class PaperRecipe:
    preset: str = "paper"
    steps: int = 3700
    minutes: float | None = None
    style_size: int | None = None
    patch: int = 9
    batch: int = 8
    learning_rate: float = 5e-4
    # The paper's 5e-6 is for Caffe's VGG on values in ±255, whose features are far larger.
    content_weight: float = 2.0
    ccpl_weight: float = 0.0

    @property
    def crop(self) -> int:
        return {9: 216, 12: 240, 15: 240, 16: 256}[self.patch]


PRESETS: dict[str, type[Recipe] | type[PaperRecipe]] = {"default": Recipe, "paper": PaperRecipe}
