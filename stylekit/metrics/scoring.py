"""Every measure of a result, picture or clip."""

import itertools
from collections.abc import Iterable
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import numpy as np
from torch import Tensor

from stylekit.errors import StylekitError
from stylekit.media.pictures import read_pixels
from stylekit.media.video import Frame, probe, read_frames
from stylekit.metrics.lbp import lbp_distance, patch_histograms
from stylekit.metrics.perceptual import describe
from stylekit.metrics.warp import WarpError
from stylekit.pixels import as_bytes, split_alpha, visible_part
from stylekit.resizing import resize, size_of
from stylekit.statistics import decorrelation, gram_distance
from stylekit.vgg import Vgg

KEYS = ("lbp", "style", "content", "warp_1", "warp_10")
SCORED_FRAMES = 5  # Of a clip, spread over its length, for the measures of single frames.

Scores = dict[str, float | None]


def read_opaque(path: Path) -> np.ndarray:
    return as_bytes(split_alpha(read_pixels(path))[0])


class Scorer:
    """Scores against one style. Without `vgg`, `style` and `content` are None."""

    def __init__(self, style: np.ndarray, vgg: Vgg | None) -> None:
        style = visible_part(style)
        self.vgg, self.histograms = vgg, patch_histograms(style)
        self.grams = describe(style, vgg).grams if vgg else []

    def picture(self, result: np.ndarray, content: np.ndarray | None = None) -> Scores:
        scores: Scores = dict.fromkeys(KEYS)
        scores["lbp"] = lbp_distance(patch_histograms(result), self.histograms)
        if self.vgg:
            described = describe(result, self.vgg)
            scores["style"] = float(gram_distance(described.grams, self.grams))
            if content is not None:
                original = resize(content, size_of(result))
                wanted = _deepest(original.tobytes(), original.shape, self.vgg)
                scores["content"] = float(decorrelation(described.deepest, wanted))
        return scores

    def frames(self, pairs: Iterable[tuple[np.ndarray, np.ndarray | None]], count: int) -> Scores:
        """`pairs` are a result frame and its source frame; there are about `count` of them."""
        warp, singles = WarpError(), []
        every = max(1, -(-count // SCORED_FRAMES))
        for index, (result, source) in enumerate(pairs):
            if source is not None:
                warp.add(resize(source, size_of(result)), result)
            if index % every == 0:
                singles.append(self.picture(result, source))
        columns = {key: [s[key] for s in singles if s[key] is not None] for key in KEYS}
        means: Scores = {k: float(np.mean(v)) if v else None for k, v in columns.items()}  # type: ignore[arg-type]
        return means | warp.means()

    def clip(self, result: Path, content: Path | None = None) -> Scores:
        count = probe(result).frame_count or 30 * SCORED_FRAMES
        with closing(read_frames(result)) as results:
            if content is None:
                return self.frames(((frame.pixels, None) for frame in results), count)
            with closing(read_frames(content)) as sources:
                pairs = itertools.zip_longest(results, sources)
                return self.frames((_matched(*pair, result, content) for pair in pairs), count)


@lru_cache(1)
def _deepest(data: bytes, shape: tuple[int, ...], vgg: Vgg) -> Tensor:
    """Kept, because several results are often scored against one original."""
    return describe(np.frombuffer(data, np.uint8).reshape(shape), vgg).deepest


def _matched(
    ours: Frame | None, theirs: Frame | None, result: Path, content: Path
) -> tuple[np.ndarray, np.ndarray]:
    if ours is None or theirs is None:
        raise StylekitError(f"{result}: has {'more' if ours else 'fewer'} frames than {content}")
    return ours.pixels, theirs.pixels
