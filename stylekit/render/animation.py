"""The frames of a picture file: one, or an animation's."""

import numpy as np

from stylekit.pixels import as_bytes, split_alpha, with_alpha
from stylekit.render.stylizer import Stylizer
from stylekit.render.video import VideoStylizer


def repaint_frames(stylizer: Stylizer, frames: list[np.ndarray]) -> list[np.ndarray]:
    if len(frames) == 1:
        return [stylizer(frames[0])]
    steady, results = VideoStylizer(stylizer), []
    for frame in frames:
        colour, alpha = split_alpha(as_bytes(frame))
        (result,) = steady([colour])
        if alpha is not None:
            result = with_alpha(result, alpha)
        results.append(result)
    return results
