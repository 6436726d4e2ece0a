"""A folder of numbered pictures as a source."""

import re
from collections.abc import Generator
from fractions import Fraction
from pathlib import Path

import cv2

from stylekit.errors import StylekitError
from stylekit.media.pictures import read_pixels
from stylekit.media.pictures.formats import BY_EXTENSION
from stylekit.media.video.clip import MAX_PIXELS, TOO_LARGE, Clip, Frame
from stylekit.pixels import as_bytes, split_alpha

DEFAULT_FPS = 25
_LAST_NUMBER = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)


def probe_folder(folder: Path, fps: float | None) -> Clip:
    files = _list_frames(folder)
    height, width = read_pixels(files[0]).shape[:2]
    if width * height > MAX_PIXELS:
        raise StylekitError(f"{folder}: {TOO_LARGE}")
    rate = _exact_rate(fps or DEFAULT_FPS)
    return Clip(
        folder,
        width,
        height,
        frame_rate=rate,
        time_base=Fraction(1, rate.numerator),
        duration=float(len(files) / rate),
        frame_count=len(files),
        frame_files=files,
    )


def read_folder(clip: Clip, start: Fraction, size: tuple[int, int]) -> Generator[Frame, None, None]:
    for index, path in enumerate(clip.frame_files):
        if index / clip.frame_rate < start:
            continue
        pixels = as_bytes(split_alpha(read_pixels(path))[0])
        height, width = pixels.shape[:2]
        if (width, height) != (clip.width, clip.height):
            raise StylekitError(
                f"{path}: is {width}×{height}, but the first frame is {clip.width}×{clip.height}"
            )
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        yield Frame(pixels, index / clip.frame_rate, (index + 1) / clip.frame_rate)


def _list_frames(folder: Path) -> tuple[Path, ...]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise StylekitError(f"{folder}: cannot be listed: {error.strerror}") from error
    frames: dict[int, Path] = {}
    series = None
    for path in paths:
        match = _LAST_NUMBER.fullmatch(path.stem)
        if not match or path.name.startswith(".") or path.suffix.lower() not in BY_EXTENSION:
            continue
        before, number, after = match.groups()
        series = series or (before, after)
        if series != (before, after) or int(number) in frames:
            other = frames.get(int(number)) or next(iter(frames.values()))
            raise StylekitError(
                f"{folder}: holds more than one series of frames ({other.name}, {path.name})"
            )
        frames[int(number)] = path
    if not frames:
        raise StylekitError(f"{folder}: holds no numbered frames such as 1.png, 2.png")
    return tuple(frames[number] for number in sorted(frames))


def _exact_rate(fps: float) -> Fraction:
    """People write 23.976 or 29.97 for 24000/1001 and 30000/1001."""
    for whole in (24, 30, 48, 60, 120):
        if abs(fps - whole / 1.001) < 0.005:
            return Fraction(whole * 1000, 1001)
    return Fraction(fps).limit_denominator(1001)
