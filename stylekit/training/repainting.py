"""Bold styles made out of quiet paintings, so that training meets marks of every kind."""

import cv2
import numpy as np


def as_print(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One ink on paper, from a pen's thin lines to a woodcut's solid blacks."""
    fine = rng.uniform(0.5, 1.6)
    grey = cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), fine)
    lines = grey - rng.uniform(0.75, 1) * cv2.GaussianBlur(grey, (0, 0), fine * rng.uniform(1.6, 3))
    cut = np.quantile(lines[::4, ::4], rng.uniform(0.1, 0.65))
    paper = ((lines - cut) / (lines.std() * rng.uniform(0.15, 0.9) + 1e-3) + 0.5).clip(0, 1)
    ink = rng.uniform(0, 45) + rng.normal(0, 10, 3)
    sheet = rng.uniform(205, 255) + rng.normal(0, 8, 3)
    return _on_canvas(ink + paper[:, :, None] * (sheet - ink), rng)


def in_strokes(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Broken colour, from square dabs to long strokes that follow the forms."""
    side = len(crop)
    width, stretch = rng.uniform(1.5, 3.5) ** 2, rng.uniform(1, 2.6) ** 2
    length = min(width * stretch, 40)
    count = int(rng.uniform(0.6, 2) * side**2 / (width * length))
    rows, columns = rng.integers(side, size=(2, count))
    angles = _directions(crop, rng.uniform(4, 20))[rows, columns] + rng.normal(0, 10, count)
    colours = crop[rows, columns] + _colour_noise(count, rng)
    sizes = np.array([length, width]) * rng.lognormal(0, 0.25, (count, 2))
    canvas = cv2.resize(crop, None, fx=2, fy=2)  # Drawn large, then halved, for smooth edges.
    rounded = rng.random() < 0.5
    for row, column, size, angle, colour in zip(rows, columns, sizes, angles, colours, strict=True):
        box = ((2.0 * column, 2.0 * row), (2 * size).tolist(), float(angle))
        if rounded:
            cv2.ellipse(canvas, box, colour.tolist(), -1)
        else:
            cv2.fillConvexPoly(canvas, cv2.boxPoints(box).astype(np.int32), colour.tolist())
    return _on_canvas(cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA), rng, crop)


def in_tiles(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Pieces of one colour each, with joints between them."""
    side, pitch = 2 * len(crop), rng.uniform(3.3, 6.5) ** 2
    lattice = np.mgrid[-side:side:pitch, -side:side:pitch].reshape(2, -1).T
    lattice += rng.normal(0, rng.uniform(0.08, 0.3) * pitch, lattice.shape)
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 90), 1)[:, :2]
    centres = (lattice @ turn + side / 2).astype(int)
    seeds = np.ones((side, side), np.uint8)
    seeds[tuple(centres[((centres >= 0) & (centres < side)).all(1)].T)] = 0
    _, pieces = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5, labelType=1)
    return _fill(crop, pieces, rng, outlined=0.85)


def in_fields(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Flat shapes with hard edges, as in a poster or a cubist picture."""
    smooth = cv2.GaussianBlur(crop.astype(np.float32), (0, 0), rng.uniform(1.5, 5))
    smooth = cv2.resize(smooth, None, fx=2, fy=2)
    palette = smooth[tuple(rng.integers(len(smooth), size=(2, int(rng.integers(5, 10)))))]
    nearness = smooth @ palette.T - (palette**2).sum(1) / 2
    return _fill(crop, nearness.argmax(2), rng, outlined=0.3)


def _fill(
    crop: np.ndarray, regions: np.ndarray, rng: np.random.Generator, outlined: float
) -> np.ndarray:
    """Each region, drawn at twice the crop's size, in about its mean colour."""
    labels, count = regions[::2, ::2].ravel(), int(regions.max()) + 1
    sums = np.stack([np.bincount(labels, plane.ravel(), count) for plane in cv2.split(crop)], 1)
    means = sums / np.bincount(labels, minlength=count).clip(1)[:, None]
    canvas = (means + _colour_noise(count, rng)).astype(np.float32)[regions]
    if rng.random() < outlined:
        pen = np.ones((int(rng.integers(2, 5)),) * 2, np.uint8)
        joints = cv2.morphologyEx(regions.astype(np.float32), cv2.MORPH_GRADIENT, pen) > 0
        canvas[joints] += rng.uniform(0.4, 1) * (rng.choice([10, 10, 10, 230]) - canvas[joints])
    return _on_canvas(cv2.resize(canvas, crop.shape[:2], interpolation=cv2.INTER_AREA), rng, crop)


def _directions(crop: np.ndarray, reach: float) -> np.ndarray:
    """In degrees, the way that edges run round each pixel."""
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    across, down = (cv2.Sobel(grey, cv2.CV_32F, x, 1 - x) for x in (1, 0))
    doubled = cv2.GaussianBlur(cv2.merge([across**2 - down**2, 2 * across * down]), (0, 0), reach)
    return np.degrees(np.arctan2(doubled[:, :, 1], doubled[:, :, 0])) / 2 + 90


def _colour_noise(count: int, rng: np.random.Generator) -> np.ndarray:
    light, hue = rng.uniform(5, 28), rng.uniform(2, 24)
    return rng.normal(0, light, (count, 1)) + rng.normal(0, hue, (count, 3))


def _on_canvas(
    paint: np.ndarray, rng: np.random.Generator, beneath: np.ndarray | None = None
) -> np.ndarray:
    """With some tooth, and some of the real painting showing through."""
    if beneath is not None:
        paint = paint + rng.uniform(0, 0.4) * (beneath - paint.astype(np.float32))
    tooth: np.ndarray = rng.standard_normal((*paint.shape[:2], 1), np.float32) * rng.uniform(0, 3)
    return (paint + tooth).clip(0, 255).astype(np.uint8)
