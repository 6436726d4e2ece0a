"""Depth and transparency of arrays (H, W, 3 or 4) of uint8 or uint16."""

import cv2
import numpy as np

from stylekit.resizing import resize, scaled, size_of


def as_bytes(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.dtype == np.uint8 else cv2.convertScaleAbs(pixels, alpha=1 / 257)


def split_alpha(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Colour and alpha. Hidden pixels take the colour of visible ones nearby, so theirs is lost."""
    if pixels.shape[2] == 3:
        return pixels, None
    colour, alpha = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), cv2.extractChannel(pixels, 3)
    if alpha.min() == 0:
        hidden = (alpha == 0).view(np.uint8)
        cv2.subtract(colour, colour, dst=colour, mask=hidden)
        size = size_of(colour)
        small = scaled(size, min(1.0, 1024 / max(size)))
        cover = resize((1 - hidden) * np.uint8(255), small).astype(np.float32) / 255
        spread = _spread(resize(colour, small).astype(np.float32), cover)
        spread = spread.clip(0, np.iinfo(pixels.dtype).max).astype(colour.dtype)
        cv2.copyTo(cv2.resize(spread, size), hidden, colour)
    return colour, alpha


def _spread(weighted: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """Fill what `cover` lacks from ever coarser copies of the covered colour."""
    size = size_of(cover)
    if size == (1, 1):
        return weighted / max(float(cover[0, 0]), 1e-9)
    half = (size[0] + 1) // 2, (size[1] + 1) // 2
    coarse = _spread(resize(weighted, half), resize(cover, half))
    return weighted + (1 - cover[:, :, None]) * cv2.resize(coarse, size)


def visible_part(pixels: np.ndarray) -> np.ndarray:
    """RGB bytes to learn from: cut to what shows, with holes filled by mirroring what is there."""
    colour, alpha = split_alpha(as_bytes(pixels))
    if alpha is None or alpha.min() > 0 or alpha.max() == 0:
        return colour
    left, top, width, height = cv2.boundingRect(alpha)
    box = np.s_[top : top + height, left : left + width]
    colour, hidden = colour[box].copy(), alpha[box] == 0
    # Each visible pixel is a label, in reading order; a hidden one gets its nearest's.
    _, nearest = cv2.distanceTransformWithLabels(
        hidden.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    edge = np.flatnonzero(~hidden)[nearest[hidden] - 1]
    rows, columns = np.nonzero(hidden)
    across = (2 * (edge // width) - rows).clip(0, height - 1) * width
    across += (2 * (edge % width) - columns).clip(0, width - 1)
    colour[hidden] = colour.reshape(-1, 3)[np.where(hidden.ravel()[across], edge, across)]
    return colour


def with_alpha(colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """`alpha` is fitted to `colour`. If it is all or nothing it stays so, as a GIF needs."""
    size, opaque = size_of(colour), np.iinfo(alpha.dtype).max
    if size != size_of(alpha):
        hard = not cv2.inRange(alpha, 1, opaque - 1).any()  # type: ignore[call-overload]
        nearest = cv2.INTER_NEAREST_EXACT
        alpha = cv2.resize(alpha, size, interpolation=nearest) if hard else resize(alpha, size)
    return cv2.insertChannel(alpha, cv2.cvtColor(colour, cv2.COLOR_RGB2RGBA), 3)
