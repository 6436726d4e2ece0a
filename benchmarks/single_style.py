"""Default `train-single` against the P²-GAN authors' weights. Prints ours / theirs."""

import tempfile
import time
from pathlib import Path

import typer

from benchmarks.common import REFERENCE, as_saved, compare, mean, photo, scorer, stylekit
from stylekit import Stylizer
from stylekit.metrics.scoring import read_opaque


def main(keep: Path | None = None, device: str = "auto") -> None:
    """`keep` is a folder for the models and results. Models found there are not trained again."""
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for style in sorted((REFERENCE / "p2gan" / "styles").glob("*.jpg")):
            model = (keep or Path(scratch)) / f"{style.stem}.safetensors"
            if not model.exists():
                began = time.monotonic()
                stylekit("train-single", style, "-o", model, "--device", device)
                print(f"{style.stem}: trained in {time.monotonic() - began:.0f} s")
            paint, score = Stylizer(model, native=True, device=device), scorer(style).picture
            rivals = sorted((REFERENCE / "p2gan").glob(f"*--{style.name}"))
            pairs = [(rival, photo(rival.stem.split("--")[0])) for rival in rivals]
            ours.append(
                mean(score(as_saved(paint(p), keep and keep / r.name), p) for r, p in pairs)
            )
            theirs.append(mean(score(read_opaque(rival), pixels) for rival, pixels in pairs))
            compare(style.stem, ours[-1], theirs[-1])
    compare("mean", mean(ours), mean(theirs))


if __name__ == "__main__":
    typer.run(main)
