"""Artistic SCTNet against MicroAST on its 24 pairs. Prints ours / theirs."""

from pathlib import Path

import typer

from benchmarks.common import REFERENCE, as_saved, compare, mean, photo, scorer
from stylekit import Stylizer
from stylekit.metrics.scoring import read_opaque


def main(model: Path | None = None, keep: Path | None = None) -> None:
    """`keep` is a folder for the results."""
    ours, theirs = [], []
    for rival in sorted((REFERENCE / "microast").glob("*--*.jpg")):
        content, name = rival.stem.split("--")
        style, pixels = REFERENCE / "microast" / "styles" / f"{name}.jpg", photo(content)
        painted = Stylizer(style, native=True, model=model)(pixels)
        ours.append(scorer(style).picture(as_saved(painted, keep and keep / rival.name), pixels))
        theirs.append(scorer(style).picture(read_opaque(rival), pixels))
    compare(f"mean of {len(ours)} pairs", mean(ours), mean(theirs))


if __name__ == "__main__":
    typer.run(main)
