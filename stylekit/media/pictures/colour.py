"""Converting decoded samples to sRGB."""

from contextlib import suppress
from functools import lru_cache

import cv2
import numpy as np

BAND_PIXELS = 2**22
CHANNELS = {"gray": 1, "rgb": 3, "cmyk": 4}
# Red, green and blue as x, y, by their number in ITU-T H.273: BT.2020 and Display P3.
WIDE_PRIMARIES = {
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}


def to_srgb(samples: np.ndarray, space: str, profile: bytes | None) -> np.ndarray:
    """RGB or RGBA from samples in a space of `CHANNELS`, plus any alpha. May reuse `samples`."""
    count = CHANNELS[space]
    samples = np.atleast_3d(samples)[..., : count + 1]
    height, width, channels = samples.shape
    profile = profile if profile and _changes_colours(profile, space) else None
    if space == "rgb":
        pixels = np.ascontiguousarray(samples)
    else:
        pixels = np.empty((height, width, 3 + channels - count), samples.dtype)
        pixels[..., 3:] = samples[..., count:]
    if profile or space != "rgb":
        for rows in bands(height, width):
            pixels[rows, :, :3] = _convert(samples[rows, :, :count], space, profile)
    return pixels


def bands(height: int, width: int) -> list[slice]:
    """Runs of rows small enough that copies of one cost little memory."""
    step = max(1, BAND_PIXELS // width)
    return [slice(top, min(top + step, height)) for top in range(0, height, step)]


def profile_of_primaries(code: int) -> bytes | None:
    """An ICC profile for a HEIC or AVIF that names its wide gamut by number."""
    if code not in WIDE_PRIMARIES:
        return None
    import imagecodecs

    level = np.linspace(0, 1, 1024, dtype=np.float32)
    srgb_curve = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    return imagecodecs.cms_profile(
        "rgb",
        whitepoint=[0.3127, 0.3290, 1.0],
        primaries=[value for x, y in WIDE_PRIMARIES[code] for value in (x, y, 1.0)],
        transferfunction=srgb_curve,
    )


def _convert(colour: np.ndarray, space: str, profile: bytes | None) -> np.ndarray:
    if profile:
        return _apply_profile(colour, space, profile)
    if space == "gray":
        return cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)
    paper = ~colour  # what each ink leaves uncovered
    return cv2.multiply(paper[..., :3], paper[..., [3, 3, 3]], scale=1 / np.iinfo(paper.dtype).max)


def _apply_profile(colour: np.ndarray, space: str, profile: bytes) -> np.ndarray:
    import imagecodecs

    # Little CMS's shortcut for 16 bits is a coarse table, off by whole 8-bit levels.
    exact = colour.dtype == np.uint16 or space == "gray"
    return imagecodecs.cms_transform(
        np.ascontiguousarray(colour[..., 0] if space == "gray" else colour),
        profile,
        imagecodecs.cms_profile("srgb"),
        colorspace=space,
        outcolorspace="rgb",
        planar=False,
        flags=imagecodecs.CMS.FLAGS.NOOPTIMIZE if exact else 0,
    )


@lru_cache(maxsize=8)
def _changes_colours(profile: bytes, space: str) -> bool:
    """False for sRGB's many profiles, and for a broken one, which viewers ignore too."""
    import imagecodecs

    probe = np.random.RandomState(0).randint(0, 256, (32, 32, CHANNELS[space]), np.uint8)
    with suppress(imagecodecs.CmsError):
        converted = _apply_profile(probe, space, profile).astype(int)
        return space == "cmyk" or bool(np.abs(converted - probe).max() > 1)
    return False
