"""Writing picture files, whole or not at all."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags

from stylekit.errors import StylekitError
from stylekit.files import atomic_path
from stylekit.media.pictures.encode import ENCODERS, Request
from stylekit.media.pictures.formats import BY_EXTENSION, FORMATS, Format
from stylekit.media.pictures.metadata import build_exif
from stylekit.media.pictures.picture import Picture
from stylekit.media.pictures.stamp import signature


def write_picture(
    path: Path, picture: Picture, *, quality: int = 95, stamp: str | None = None
) -> None:
    """Write in the format that the extension names. `read_stamp` gives `stamp` back."""
    format = output_format(path)
    check_holds(path, picture)
    if max(picture.pixels.shape[:2]) > format.max_side:
        raise StylekitError(
            f"{path}: {format.name} holds at most {format.max_side} pixels a side; "
            "write a .png or .tif instead"
        )
    deep = format.deep and len(picture.frames) == 1
    frames = [_prepare(frame, deep, format.transparency) for frame in picture.frames]
    exif = build_exif(picture.metadata | {ExifTags.Base.Software: signature(stamp)})
    with atomic_path(path) as draft, draft.open("wb") as file:
        try:
            ENCODERS[format.name](file, Request(replace(picture, frames=frames), exif, quality))
        except (ValueError, RuntimeError) as error:
            raise StylekitError(f"{path}: cannot be written as {format.name}: {error}") from error


def output_format(path: Path) -> Format:
    if format := BY_EXTENSION.get(path.suffix.lower()):
        return format
    known = ", ".join(format.extensions[0] for format in FORMATS)
    raise StylekitError(f"{path}: is not the name of a picture; end it in one of {known}")


def check_holds(path: Path, picture: Picture) -> None:
    """Refuse a format that would lose the picture's animation or transparency."""
    format = output_format(path)
    alphas = [frame[..., 3] for frame in picture.frames if frame.shape[2] == 4]
    opaque = np.iinfo(picture.pixels.dtype).max
    if len(picture.frames) > 1 and not format.animation:
        loss = "an animation"
    elif not format.transparency and any(alpha.min() < opaque for alpha in alphas):
        loss = "transparency"
    elif format.name == "GIF" and any((alpha % opaque).any() for alpha in alphas):
        loss = "partial transparency"
    else:
        return
    raise StylekitError(f"{path}: {format.name} cannot hold {loss}; write a .png or .webp instead")


def _prepare(frame: np.ndarray, deep: bool, transparency: bool) -> np.ndarray:
    if frame.dtype == np.uint16 and not deep:
        frame = cv2.convertScaleAbs(frame, alpha=1 / 257)
    return np.ascontiguousarray(frame if transparency else frame[..., :3])
