"""The Python API for pictures."""

import os
import warnings
from typing import overload

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from stylekit import catalog
from stylekit.devices import choose_device
from stylekit.pixels import as_bytes, split_alpha, with_alpha
from stylekit.render.choices import Look, PictureLike, Styles, choose_styles
from stylekit.render.loading import as_pixels
from stylekit.render.renderer import Renderer
from stylekit.resizing import resize, size_of, within


class Stylizer:
    """A style, prepared once, to call on any number of pictures.

    `style` is a built-in name, a trained file, a picture (path, array or PIL image), or a list of
    those or of (style, weight) pairs to blend. The other arguments are the command line's options.
    """

    def __init__(
        self,
        style: Styles = catalog.DEFAULT_STYLE,
        photo: bool = False,
        native: bool = False,
        *,
        strength: float = 1.0,
        keep_color: bool = False,
        stroke_size: float = 1.0,
        mask: PictureLike | None = None,
        size: int | None = None,
        model: str | os.PathLike[str] | None = None,
        precision: str = "fast",
        device: str | torch.device = "auto",
    ) -> None:
        look = Look(photo, native, strength, keep_color, stroke_size, mask, size, model, precision)
        with torch.no_grad():
            self.renderer = Renderer(choose_styles(style, look), look, choose_device(str(device)))

    @overload
    def __call__(self, picture: np.ndarray) -> np.ndarray: ...
    @overload
    def __call__(self, picture: Image.Image) -> Image.Image: ...

    @torch.no_grad()
    def __call__(self, picture: np.ndarray | Image.Image) -> np.ndarray | Image.Image:
        """RGB or RGBA, as a uint8 or uint16 array or a PIL image, to the same kind."""
        colour, alpha = split_alpha(as_pixels(picture))
        size = within(size_of(colour), self.renderer.look.size)
        frames = as_tensor(resize(colour, size))[None]
        small = self.renderer.reduce(frames)
        weight = None
        if alpha is not None:
            weight = as_tensor(as_bytes(resize(alpha, size_of(small[0].numpy()))))[None, :, :, None]
        painted = self.renderer.paint(small, self.renderer.measure(small, weight))
        result = np.ascontiguousarray(self.renderer.finish(frames, painted)[0].numpy())
        if alpha is not None:
            result = with_alpha(result, alpha)
        return Image.fromarray(as_bytes(result)) if isinstance(picture, Image.Image) else result


def as_tensor(pixels: np.ndarray) -> Tensor:
    """Without a copy. Frames are only ever read, so a read-only array will do."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return torch.from_numpy(pixels)
