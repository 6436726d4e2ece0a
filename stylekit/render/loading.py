"""From the user's choices to arrays and prepared brushes."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image

from stylekit.brush import Brush
from stylekit.devices import from_array
from stylekit.errors import StylekitError
from stylekit.marks import PATCH
from stylekit.media.pictures import from_pil, read_pixels
from stylekit.media.pictures.opening import MAX_PIXELS, TOO_LARGE
from stylekit.modelfile import load_model
from stylekit.p2gan.generator import Generator
from stylekit.pixels import as_bytes, visible_part
from stylekit.render.choices import Choice, Look, PictureLike
from stylekit.resizing import mirror_to, resize, size_of, with_area
from stylekit.sctnet.artistic import ArtisticNet
from stylekit.sctnet.base import SctNet
from stylekit.sctnet.photo import PhotoNet
from stylekit.sctnet.published import PublishedNet

STYLE_AREA = 480 * 480  # A larger style picture is reduced to this, unless the look is native.
LOOK_AREA = 256 * 256
FLAT = 0.5  # A deviation in levels, below which a style would give a blank result.
NATIVE_SIDE = 1536  # Of a native style picture, no more than this much a side is read.


def as_pixels(picture: PictureLike) -> np.ndarray:
    """(H, W, 3 or 4), uint8 or uint16."""
    if isinstance(picture, str | os.PathLike):
        return read_pixels(Path(picture))
    if not isinstance(picture, np.ndarray | Image.Image):
        raise StylekitError(
            f"a picture must be an array or a PIL image, not {type(picture).__name__}"
        )
    size = picture.size if isinstance(picture, Image.Image) else np.atleast_2d(picture).shape[:2]
    if size[0] * size[1] > MAX_PIXELS:
        raise StylekitError(f"the picture {TOO_LARGE}")
    pixels = from_pil(picture) if isinstance(picture, Image.Image) else picture
    if pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)
    is_picture = pixels.ndim == 3 and pixels.shape[2] in (3, 4) and pixels.size > 0
    if not is_picture or pixels.dtype not in (np.uint8, np.uint16):
        raise StylekitError(
            "a picture must be uint8 or uint16, of shape (height, width, 3 or 4), "
            f"not {pixels.dtype} {pixels.shape}"
        )
    return np.ascontiguousarray(pixels)


def load_mask(mask: PictureLike) -> np.ndarray:
    """Bytes (H, W): 255 where the picture is painted. Transparent counts as black."""
    if isinstance(mask, np.ndarray) and mask.size and mask.dtype.kind in "bfiu":
        mask = mask[:, :, 0] if mask.shape[2:] == (1,) else mask
        white = 1 if mask.dtype.kind == "f" or mask.max() <= 1 else 255
        if white == 1 or mask.dtype != np.uint16:
            mask = (np.nan_to_num(mask / white).clip(0, 1) * 255).round().astype(np.uint8)
    pixels = as_bytes(as_pixels(mask))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return grey if pixels.shape[2] == 3 else cv2.multiply(grey, pixels[:, :, 3], scale=1 / 255)


def prepare_brushes(
    choices: Sequence[Choice], look: Look, device: torch.device
) -> list[tuple[Brush, float]]:
    """A brush and a share for each trained style, and one for all the pictures together."""
    brushes: list[tuple[Brush, float]] = [
        (load_model(Path(str(choice.source)), Generator).prepare(), choice.share)
        for choice in choices
        if choice.is_trained
    ]
    if pictures := [choice for choice in choices if not choice.is_trained]:
        total = sum(choice.share for choice in pictures)
        styles = [(from_array(_style_pixels(c, look), device), c.share / total) for c in pictures]
        brushes.append((_load_sctnet(look).to(device).prepare(styles), total))
    return [(brush.to(device).requires_grad_(False), share) for brush, share in brushes]


def _load_sctnet(look: Look) -> SctNet:
    network: SctNet = load_model(look.sctnet, ArtisticNet, PhotoNet, PublishedNet)
    if network.photo != look.photo:
        advice = "photorealistic; add" if network.photo else "artistic; leave out"
        raise StylekitError(f"{look.sctnet}: this model is {advice} --photo")
    return network


def _style_pixels(choice: Choice, look: Look) -> np.ndarray:
    pixels = visible_part(as_pixels(choice.source))
    area = LOOK_AREA if look.photo and not (look.native and look.model) else STYLE_AREA
    if look.native and area == STYLE_AREA:
        pixels = pixels[np.ix_(*(_spread_runs(side) for side in pixels.shape[:2]))]
    elif pixels.shape[0] * pixels.shape[1] > area:
        pixels = resize(pixels, with_area(size_of(pixels), area))
    if cv2.meanStdDev(pixels)[1].max() < FLAT:
        name = choice.source if isinstance(choice.source, str | os.PathLike) else "the style"
        raise StylekitError(f"{name}: is one flat colour, and would paint over everything")
    return mirror_to(pixels[:NATIVE_SIDE, :NATIVE_SIDE], 2 * PATCH)


def _spread_runs(side: int) -> np.ndarray:
    """All positions of a short side; of a long one, four runs that sample its whole length."""
    if side <= NATIVE_SIDE:
        return np.arange(side)
    run = NATIVE_SIDE // 4
    return (np.linspace(0, side - run, 4).astype(int)[:, None] + np.arange(run)).ravel()
