"""Batches of random crops. Each depends only on the seed and the step, so runs resume exactly."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from stylekit.colour import colour_moments
from stylekit.devices import from_array
from stylekit.errors import StylekitError
from stylekit.media.pictures import find_pictures, read_pixels, read_stamp
from stylekit.pixels import visible_part
from stylekit.resizing import mirror_to, resize, scaled, size_of
from stylekit.training.leaves import dead_leaves

SHORT_SIDE = 512  # Larger training pictures are reduced to this.
WINDOW = 192  # Pictures drawn from at a time.
KEPT = 2 * WINDOW  # Pictures in memory at a time.
REUSE = 16  # Crops taken from a picture, on average, before the window moves past it.
# These tell a run's own preview from the user's pictures.
PREVIEW_ENDING, PREVIEW_STAMP = "-preview.jpg", "preview"

Augment = Callable[[np.ndarray, np.random.Generator], np.ndarray]


class Pictures:
    """Any number of pictures, met through a window that slides over them in a shuffled order."""

    def __init__(self, name: str, readers: Sequence[Callable[[], np.ndarray]]) -> None:
        self.name, self.readers = name, readers
        self.order = np.random.default_rng(0).permutation(len(readers))
        self.loaded: dict[int, np.ndarray] = {}
        self.unreadable: dict[int, str] = {}

    @classmethod
    def in_folder(cls, folder: Path) -> "Pictures":
        if not folder.is_dir():
            raise StylekitError(f"{folder}: no such folder")
        paths = [path for path in find_pictures(folder) if not _is_preview(path)]
        if not paths:
            raise StylekitError(f"{folder}: holds no pictures")
        return cls(str(folder), [partial(_read_reduced, path) for path in paths])

    @classmethod
    def generated(cls, count: int = 384) -> "Pictures":
        return cls("dead leaves", [partial(dead_leaves, seed) for seed in range(count)])

    def draw(self, drawn: int, rng: np.random.Generator) -> np.ndarray:
        """A picture from where the window stands after `drawn` crops."""
        position = drawn // REUSE + int(rng.integers(WINDOW))
        for offset in range(len(self.order)):
            index = int(self.order[(position + offset) % len(self.order)])
            if index not in self.loaded and index not in self.unreadable:
                try:
                    self.loaded[index] = self.readers[index]()
                except StylekitError as error:
                    self.unreadable[index] = str(error)
            if index in self.loaded:
                picture = self.loaded[index]
                if len(self.loaded) > KEPT:
                    del self.loaded[next(iter(self.loaded))]
                return picture
        raise StylekitError(f"{self.name}: none of its pictures can be read")


def _is_preview(path: Path) -> bool:
    return path.name.endswith(PREVIEW_ENDING) and read_stamp(path) == PREVIEW_STAMP


def _read_reduced(path: Path) -> np.ndarray:
    pixels = visible_part(read_pixels(path))
    size = size_of(pixels)
    factor = min(1.0, SHORT_SIDE / min(size), 8 * SHORT_SIDE / max(size))
    return resize(pixels, scaled(size, factor))


class Crops(NamedTuple):
    """Square crops of `side` pixels from any of `sources`, magnified by a factor within `zoom`."""

    sources: Sequence[Pictures]
    number: int
    side: int
    zoom: tuple[float, float] = (1.0, 1.0)
    augment: Augment | None = None

    def batch(self, step: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Bytes (B, H, W, 3), and the colour moments of the pictures they were cut from."""
        crops, wholes = [], []
        for _ in range(self.number):
            source = self.sources[int(rng.integers(len(self.sources)))]
            picture = source.draw(step * self.number, rng)
            crop = self._crop(picture, rng)
            whole = cv2.resize(picture, (48, 48), interpolation=cv2.INTER_NEAREST)
            if self.augment:
                crop = self.augment(crop, rng)
                whole = cv2.resize(crop, (48, 48), interpolation=cv2.INTER_NEAREST)
            crops.append(crop)
            wholes.append(from_array(whole))
        return torch.from_numpy(np.stack(crops)), colour_moments(torch.cat(wholes))

    def sample(self, side: int = 416) -> np.ndarray:
        """The same crop every time, for previews."""
        rng = np.random.default_rng(1)
        return self._replace(side=side, zoom=(1, 1))._crop(self.sources[0].draw(0, rng), rng)

    def _crop(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        zoom = np.exp(rng.uniform(*np.log(self.zoom)))
        span = min(round(self.side / zoom), max(min(picture.shape[:2]), self.side // 2))
        picture = mirror_to(picture, span)
        top, left = (rng.integers(side - span + 1) for side in picture.shape[:2])
        crop = resize(picture[top : top + span, left : left + span], (self.side, self.side))
        return cv2.flip(crop, 1) if rng.random() < 0.5 else crop


class Batch(NamedTuple):
    tensors: list[Tensor]
    skipped: list[str]  # Why each unreadable file so far was left out.
    failure: str = ""  # Carried as text, since a loader's worker would wrap it in a traceback.


class Batches(torch.utils.data.Dataset[Batch]):
    def __init__(self, crops: Sequence[Crops], seed: int, rank: int) -> None:
        self.crops, self.seed, self.rank = crops, seed, rank

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, self.rank, step])
        try:
            tensors = [tensor for crops in self.crops for tensor in crops.batch(step, rng)]
        except StylekitError as error:
            return Batch([], [], str(error))
        sources = [source for crops in self.crops for source in crops.sources]
        return Batch(tensors, [why for source in sources for why in source.unreadable.values()])
