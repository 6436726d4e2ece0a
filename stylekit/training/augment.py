"""More styles out of few: the kinds of picture that a folder of oil paintings lacks."""

import cv2
import numpy as np

from stylekit.training.repainting import as_print, in_fields, in_strokes, in_tiles

REPAINTINGS = {None: 0.49, as_print: 0.15, in_strokes: 0.18, in_tiles: 0.07, in_fields: 0.11}


def vary_style(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.3:
        crop = cv2.rotate(crop, int(rng.integers(3)))
    if rng.random() < 0.35:  # Scans are softer than the pictures people choose as styles.
        amount = rng.uniform(0.3, 1.5)
        blurred = cv2.GaussianBlur(crop, (0, 0), rng.uniform(0.8, 3))
        crop = cv2.addWeighted(crop, 1 + amount, blurred, -amount, 0)
    if rng.random() < 0.55:
        crop = vary_look(crop, rng)
    kind = rng.choice(len(REPAINTINGS), p=list(REPAINTINGS.values()))
    repaint = list(REPAINTINGS)[kind]
    return repaint(crop, rng) if repaint else crop


def vary_look(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other hues, saturation, contrast and exposure."""
    grey = np.full((3, 3), 1 / 3)
    turn = rng.uniform(-np.pi, np.pi) * rng.choice([0.1, 1])
    about_grey = cv2.Rodrigues(np.full(3, turn / 3**0.5))[0]
    matrix = (grey + (about_grey - grey) * rng.lognormal(0.2, 0.35)) * rng.lognormal(0.1, 0.2)
    mean = np.array(cv2.mean(crop)[:3])
    shift = mean.mean() * (1 - matrix.sum(1)) + rng.normal(0, 20) + rng.normal(0, 10, 3)
    return cv2.transform(crop, np.column_stack([matrix, shift]))
