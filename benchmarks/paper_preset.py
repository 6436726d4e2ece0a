"""Short real runs of `train --preset paper`, scored after one step and after all of them."""

import tempfile
from pathlib import Path

import numpy as np
import typer

from benchmarks.common import REFERENCE, SHARED, as_saved, compare, mean, photo, scorer, stylekit
from stylekit import Stylizer

PAIRS = [
    ("portrait-red-hair", "starry-night"),
    ("tubingen-houses", "the-scream"),
    ("dog", "composition-vii"),
]


def scores(model: Path, is_photo: bool, keep: Path | None) -> dict[str, float]:
    rows = []
    for content, name in PAIRS:
        style, pixels = REFERENCE / "microast" / "styles" / f"{name}.jpg", photo(content)
        painted: np.ndarray = Stylizer(style, is_photo, native=True, model=model)(pixels)
        saved = as_saved(painted, keep and keep / f"{model.stem}-{content}.jpg")
        rows.append(scorer(style).picture(saved, pixels))
    return mean(rows, ("style", "content"))


def main(steps: int = 300, batch: int = 2, crop: int = 64, keep: Path | None = None) -> None:
    """Prints after / before. `keep` is a folder for the results."""
    data = ["--content", SHARED / "data" / "photos", "--styles", SHARED / "data" / "paintings"]
    recipe = ["--preset", "paper", "--batch", batch, "--crop", crop]
    with tempfile.TemporaryDirectory() as scratch:
        for mode, flags in (("artistic", []), ("photo", ["--photo"])):
            results = []
            for count in (steps, 1):
                model = Path(scratch) / f"{mode}-{count}.safetensors"
                stylekit("train", *data, *recipe, *flags, "--steps", count, "-o", model)
                results.append(scores(model, bool(flags), keep))
            compare(mode, *results)


if __name__ == "__main__":
    typer.run(main)
