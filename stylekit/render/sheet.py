"""Labelled pictures laid out in a grid."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

GAP, LABEL = 8, 30
NARROWEST = 180  # So that a label fits.


def contact_sheet(pictures: Mapping[str, np.ndarray], columns: int) -> np.ndarray:
    height, width = (max(pixels.shape[axis] for pixels in pictures.values()) for axis in (0, 1))
    across, down = max(width, NARROWEST) + GAP, height + LABEL + GAP
    sheet = Image.new("RGB", (columns * across + GAP, -(-len(pictures) // columns) * down + GAP))
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(18)
    draw.rectangle((0, 0, *sheet.size), "white")
    for index, (name, pixels) in enumerate(pictures.items()):
        left, top = GAP + index % columns * across, GAP + index // columns * down
        image = Image.fromarray(pixels)
        sheet.paste(image, (left, top), image if image.mode == "RGBA" else None)
        draw.text((left, top + pixels.shape[0] + 4), name, "black", font)
    return np.array(sheet)
