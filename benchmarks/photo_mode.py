"""Photo mode against a mean-and-covariance RGB match, every look on every photo."""

from pathlib import Path

import numpy as np
import typer

from benchmarks.common import REFERENCE, SHARED, as_saved, compare, mean, scorer
from stylekit import Stylizer
from stylekit.metrics.scoring import read_opaque

KEYS = ("style", "content")


def match_colours(pixels: np.ndarray, look: np.ndarray) -> np.ndarray:
    """Whiten by the photo's covariance and colour by the look's, both with symmetric roots."""
    source, target = (each.reshape(-1, 3).astype(float) for each in (pixels, look))

    def power(colours: np.ndarray, exponent: float) -> np.ndarray:
        values, vectors = np.linalg.eigh(np.cov(colours.T))
        return vectors * values.clip(1e-6) ** exponent @ vectors.T

    matched = (source - source.mean(0)) @ power(source, -0.5) @ power(target, 0.5) + target.mean(0)
    return matched.round().clip(0, 255).astype(np.uint8).reshape(pixels.shape)


def main(model: Path | None = None, keep: Path | None = None) -> None:
    """`keep` is a folder for the results."""
    ours, theirs = [], []
    looks = sorted((SHARED / "data" / "eval" / "looks").glob("*.jpg"))
    graders = {look: Stylizer(look, photo=True, model=model) for look in looks}
    for path in sorted((REFERENCE / "content").glob("*.jpg")):
        pixels = read_opaque(path)
        for look, grade in graders.items():
            score, name = scorer(look).picture, f"{path.stem}--{look.name}"
            ours.append(score(as_saved(grade(pixels), keep and keep / name), pixels))
            theirs.append(score(as_saved(match_colours(pixels, read_opaque(look))), pixels))
    compare(f"mean of {len(ours)} pairs", mean(ours, KEYS), mean(theirs, KEYS))


if __name__ == "__main__":
    typer.run(main)
