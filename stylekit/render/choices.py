"""What the user asks for: styles and look options. Imports no torch, so mistakes show at once."""

import difflib
import hashlib
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from stylekit import __version__, catalog
from stylekit.errors import StylekitError
from stylekit.media.pictures import check_picture
from stylekit.media.pictures.formats import read_head, sniff

PictureLike = str | os.PathLike[str] | np.ndarray | Image.Image
Styles = PictureLike | Sequence[PictureLike | tuple[PictureLike, float]] | Mapping[str, float]

MODEL_SUFFIXES = (".safetensors", ".pt", ".pth", ".ckpt", ".onnx", ".bin", ".checkpoint")
MAX_STYLES = 16


class Choice(NamedTuple):
    source: Path | np.ndarray | Image.Image
    share: float
    is_trained: bool
    name: str


@dataclass(frozen=True)
class Look:
    photo: bool = False
    native: bool = False
    strength: float = 1.0
    keep_color: bool = False
    stroke_size: float = 1.0
    mask: PictureLike | None = None
    size: int | None = None
    model: str | os.PathLike[str] | None = None
    precision: str = "fast"

    def __post_init__(self) -> None:
        if not 0 <= self.strength <= 1:
            raise StylekitError(f"strength must be from 0 to 1, not {self.strength:g}")
        if not 0.25 <= self.stroke_size <= 8:
            raise StylekitError(f"stroke size must be from 0.25 to 8, not {self.stroke_size:g}")
        if self.size is not None and self.size < 1:
            raise StylekitError(f"size must be at least 1, not {self.size}")
        if self.precision not in ("fast", "fp32"):
            raise StylekitError(f"precision must be fast or fp32, not {self.precision!r}")

    @property
    def sctnet(self) -> Path:
        return Path(self.model or (catalog.PHOTO if self.photo else catalog.ARTISTIC))


def choose_styles(styles: Styles, look: Look) -> list[Choice]:
    """Each style found and told apart, with shares that add up to 1."""
    if isinstance(styles, Mapping):
        styles = list(styles.items())
    several = isinstance(styles, Sequence) and not isinstance(styles, str)
    choices = [_choose(style) for style in (styles if several else [styles])]  # type: ignore[union-attr,arg-type]
    if len(choices) > MAX_STYLES:
        raise StylekitError(f"a blend takes at most {MAX_STYLES} styles")
    total = sum(choice.share for choice in choices)
    if not 0 < total < math.inf:
        raise StylekitError("a blend needs a style whose weight is more than 0")
    trained = [choice.name for choice in choices if choice.is_trained]
    if look.photo and trained:
        raise StylekitError(f"{trained[0]}: --photo needs a picture as its style: -s sunset.jpg")
    if look.model and len(trained) == len(choices):
        raise StylekitError(f"{look.model}: --model needs a picture as its style: -s painting.jpg")
    return [choice._replace(share=choice.share / total) for choice in choices if choice.share]


def _choose(style: PictureLike | tuple[PictureLike, float]) -> Choice:
    style, weight = style if isinstance(style, tuple | list) else _split_weight(style)
    if not isinstance(style, str | os.PathLike | np.ndarray | Image.Image):
        raise StylekitError(f"a style is a name, a path or a picture, not {style!r}")
    if not 0 <= weight < math.inf:
        raise StylekitError(f"a style's weight must be 0 or more, not {weight:g}")
    if isinstance(style, np.ndarray | Image.Image):
        return Choice(style, weight, False, "picture")
    if style in catalog.STYLES:
        return Choice(catalog.style_path(str(style)), weight, True, str(style))
    path = Path(style)
    if not os.path.lexists(path):
        close = difflib.get_close_matches(path.stem.lower(), catalog.STYLES, 1)
        hint = f"did you mean {close[0]}? " if close else ""
        raise StylekitError(
            f"{style}: no such file or built-in style; {hint}`stylekit styles` lists them"
        )
    is_trained = sniff(path) is None and _looks_like_model(path)
    if not is_trained:
        check_picture(path)
    return Choice(path, weight, is_trained, path.stem)


def _split_weight(style: PictureLike) -> tuple[PictureLike, float]:
    if isinstance(style, str) and ":" in style and not os.path.lexists(style):
        name, _, weight = style.rpartition(":")
        try:
            return name, float(weight)
        except ValueError:
            pass
    return style, 1.0


def _looks_like_model(path: Path) -> bool:
    return path.suffix.lower() in MODEL_SUFFIXES or (
        path.is_file() and read_head(path)[8:9] == b"{"
    )


def label(choices: Sequence[Choice]) -> str:
    return "+".join(choice.name for choice in choices)


def input_files(choices: Sequence[Choice], look: Look) -> list[Path]:
    """Every file that decides the look."""
    files = [choice.source for choice in choices if isinstance(choice.source, Path)]
    if not all(choice.is_trained for choice in choices):
        files.append(look.sctnet)
    return files + ([Path(look.mask)] if isinstance(look.mask, str | os.PathLike) else [])


def fingerprint(choices: Sequence[Choice], look: Look) -> str:
    """Equal only for requests that give the same result, wherever their files lie."""
    options = astuple(replace(look, mask=None, model=None))
    digest = hashlib.sha256(repr((__version__, options, [c.share for c in choices])).encode())
    for path in input_files(choices, look):
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise StylekitError(f"{path}: cannot be read: {error.strerror}") from error
    return digest.hexdigest()
