import numpy as np


def gap(one, other):
    """The absolute difference, in levels."""
    return np.abs(one.astype(float) - other)


def pan(pixels, count, step=3, size=(224, 160)):
    """Frames of a camera that moves right over `pixels`, with sensor noise."""
    rng, (width, height) = np.random.default_rng(0), size
    views = [pixels[60 : 60 + height, step * n : step * n + width] for n in range(count)]
    return [(v + rng.normal(0, 1.5, v.shape)).clip(0, 255).astype(np.uint8) for v in views]
