"""Converting decoded samples to sRGB."""

from contextlib import suppress
from functools import lru_cache

import cv2
import imagecodecs
import numpy as np

CHANNELS = {"gray": 1, "rgb": 3, "cmyk": 4}
# Red, green and blue as x, y, by their number in ITU-T H.273: BT.2020 and Display P3.
WIDE_PRIMARIES = {
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}


def to_srgb(samples: np.ndarray, space: str, profile: bytes | None) -> np.ndarray:
    """RGB or RGBA from samples in a space of `CHANNELS`; one more channel is alpha."""
    samples = np.atleast_3d(samples)
    count = CHANNELS[space]
    colour, alpha = samples[..., :count], samples[..., count : count + 1]
    if profile and _changes_colours(profile, space):
        colour = _apply_profile(colour, space, profile)
    elif space == "gray":
        colour = cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)
    elif space == "cmyk":
        paper = ~colour
        scale = 1 / np.iinfo(paper.dtype).max
        colour = cv2.multiply(paper[..., :3], paper[..., [3, 3, 3]], scale=scale)
    else:
        return np.ascontiguousarray(samples[..., :4])
    return np.dstack([colour, alpha]) if alpha.size else colour


def profile_of_primaries(code: int) -> bytes | None:
    """An ICC profile for a HEIC or AVIF that names its wide gamut by number."""
    if code not in WIDE_PRIMARIES:
        return None
    level = np.linspace(0, 1, 1024, dtype=np.float32)
    srgb_curve = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    return imagecodecs.cms_profile(
        "rgb",
        whitepoint=[0.3127, 0.3290, 1.0],
        primaries=[value for x, y in WIDE_PRIMARIES[code] for value in (x, y, 1.0)],
        transferfunction=srgb_curve,
    )


def _apply_profile(colour: np.ndarray, space: str, profile: bytes) -> np.ndarray:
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
    probe = np.random.RandomState(0).randint(0, 256, (32, 32, CHANNELS[space]), np.uint8)
    with suppress(imagecodecs.CmsError):
        converted = _apply_profile(probe, space, profile).astype(int)
        return space == "cmyk" or bool(np.abs(converted - probe).max() > 1)
    return False
