"""What the benchmarks share: the reference data, and scoring a result as the rivals' were saved."""

import io
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from stylekit.devices import choose_device
from stylekit.metrics.scoring import Scorer, Scores, read_opaque
from stylekit.vgg import Vgg, load_vgg

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("STYLEKIT_SHARED", ROOT.parent / "shared"))
REFERENCE = SHARED / "reference"
STILL_KEYS = ("style", "content", "lbp")


def stylekit(*arguments: object) -> None:
    command = [sys.executable, "-m", "stylekit", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def photo(name: str) -> np.ndarray:
    return read_opaque(REFERENCE / "content" / f"{name}.jpg")


@cache
def vgg() -> Vgg:
    return load_vgg().to(choose_device())


@cache
def scorer(style: Path) -> Scorer:
    return Scorer(read_opaque(style), vgg())


def as_saved(pixels: np.ndarray, keep: Path | None = None) -> np.ndarray:
    """Through JPEG at quality 95 without chroma subsampling. `keep` is a file to leave it in."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=95, subsampling=0)
    if keep:
        keep.parent.mkdir(parents=True, exist_ok=True)
        keep.write_bytes(file.getvalue())
    return np.array(Image.open(file))


def mean(rows: Iterable[Scores], keys: Iterable[str] = STILL_KEYS) -> dict[str, float]:
    rows = list(rows)
    return {key: float(np.mean([row[key] for row in rows])) for key in keys}


def compare(name: str, ours: Mapping[str, float], theirs: Mapping[str, float]) -> None:
    cells = (f"{k} {ours[k]:.3f} / {theirs[k]:.3f} = {ours[k] / theirs[k]:.2f}" for k in ours)
    print(f"{name:34}", "   ".join(cells), flush=True)
