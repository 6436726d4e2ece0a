"""Dead leaves: random overlapping shapes that stand in for photographs."""

import cv2
import numpy as np

SIDE = 288


def dead_leaves(seed: int) -> np.ndarray:
    """Shapes with power-law sizes, shading, texture and, in most pictures, a patch of open sky."""
    rng = np.random.default_rng(seed)
    side = 2 * SIDE  # Drawn large, then halved, for smooth edges.
    tones = rng.uniform(0, 255, (12, 1)) + rng.normal(0, rng.uniform(8, 50), (12, 3))
    canvas = np.empty((side, side, 3), np.uint8)
    canvas[:] = tones[0].clip(0, 255)
    count = int(rng.uniform(60, 700))
    radii = np.sort(5 * rng.uniform(0.0008, 1, count) ** -0.6)[::-1] * rng.lognormal(0, 0.5, count)
    clusters = rng.uniform(0, side, (5, 2))
    upright = rng.uniform(-10, 10)
    for radius in radii:
        spread = side / 9 + radius * 2
        centre = clusters[rng.integers(5)] + rng.normal(0, spread, 2)
        colour = (tones[rng.integers(12)] + rng.normal(0, 18)).clip(0, 255).tolist()
        angle = upright + 90 * rng.integers(2) if rng.random() < 0.5 else rng.uniform(0, 180)
        stretch = rng.lognormal(0.4, 0.7)
        box = (centre.tolist(), (2 * radius * stretch, 2 * radius / stretch), float(angle))
        if rng.random() < 0.55:
            cv2.ellipse(canvas, box, colour, -1)
        else:
            cv2.fillConvexPoly(canvas, cv2.boxPoints(box).astype(np.int32), colour)
    sharp = cv2.resize(canvas, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)

    def clouds(cells: int, channels: int = 1) -> np.ndarray:
        noise = rng.normal(0, 1, (cells, cells, channels)).astype(np.float32)
        return cv2.resize(noise, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC).reshape(
            SIDE, SIDE, -1
        )

    blurred = cv2.GaussianBlur(sharp, (0, 0), rng.uniform(1, 4))
    picture = sharp + (blurred - sharp) * clouds(3).clip(0, 1)
    picture = picture * (1 + 0.12 * clouds(4) + 0.05 * clouds(14)) + 5 * clouds(5, 3)
    picture += (clouds(SIDE // 2) + clouds(SIDE // 5)) * rng.uniform(2, 12) * clouds(4).clip(0, 1.5)
    horizon = np.linspace(-1, 1, SIDE)[:, None, None] + 0.25 * clouds(4) + 0.03 * clouds(40)
    sky = ((rng.uniform(-1.5, 0.2) - horizon) * 150).clip(0, 1)
    picture += sky * (tones[1] * 0.6 + 70 + 8 * clouds(3) + 2 * clouds(9) - picture)
    picture += clouds(SIDE) * rng.uniform(0, 2)
    return picture.clip(0, 255).astype(np.uint8)
