"""Reading picture files."""

from pathlib import Path

import numpy as np
from PIL import Image

from stylekit.media.pictures.decode import decode_still, from_pil
from stylekit.media.pictures.metadata import read_metadata
from stylekit.media.pictures.opening import count_frames, open_picture
from stylekit.media.pictures.picture import Picture


def read_picture(path: Path) -> Picture:
    """Every frame, upright and in sRGB, with the metadata worth keeping."""
    with open_picture(path) as image:
        count = count_frames(path, image)
        picture = (
            _read_animation(image, count) if count > 1 else Picture([decode_still(path, image)])
        )
        picture.metadata = read_metadata(image)
        picture.format = "JPEG" if image.format == "MPO" else image.format
        return picture


def read_pixels(path: Path) -> np.ndarray:
    """The first frame alone, upright and in sRGB."""
    with open_picture(path) as image:
        return decode_still(path, image)


def _read_animation(image: Image.Image, count: int) -> Picture:
    picture = Picture([], loop=image.info.get("loop", 0))
    if image.format == "GIF":  # it counts repeats, not plays, and without a count plays once
        repeats = image.info.get("loop")
        picture.loop = 1 if repeats is None else repeats and repeats + 1
    first = int(image.info.get("default_image", False))  # an APNG's poster is not a frame
    for index in range(first, count):
        image.seek(index)
        picture.frames.append(from_pil(image))
        picture.durations.append(round(image.info.get("duration", 0)))
    transparent = any(frame[..., 3:].min(initial=255) < 255 for frame in picture.frames)
    for index, frame in enumerate(picture.frames):  # a GIF's frames differ in having alpha
        if not transparent:
            picture.frames[index] = np.ascontiguousarray(frame[..., :3])
        elif frame.shape[2] == 3:
            picture.frames[index] = np.insert(frame, 3, np.iinfo(frame.dtype).max, axis=2)
    return picture
