"""More styles out of few: the kinds of picture that a folder of oil paintings lacks."""

import cv2
import numpy as np


def vary_style(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.3:
        crop = cv2.rotate(crop, int(rng.integers(3)))
    if rng.random() < 0.35:  # Scans are softer than the pictures people choose as styles.
        amount = rng.uniform(0.3, 1.5)
        blurred = cv2.GaussianBlur(crop, (0, 0), rng.uniform(0.8, 3))
        crop = cv2.addWeighted(crop, 1 + amount, blurred, -amount, 0)
    kind = rng.random()
    if kind < 0.14:
        return _as_print(crop, rng)
    return vary_look(crop, rng) if kind < 0.65 else crop


def vary_look(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other hues, saturation, contrast and exposure."""
    grey = np.full((3, 3), 1 / 3)
    turn = rng.uniform(-np.pi, np.pi) * rng.choice([0.1, 1])
    about_grey = cv2.Rodrigues(np.full(3, turn / 3**0.5))[0]
    matrix = (grey + (about_grey - grey) * rng.lognormal(0.2, 0.35)) * rng.lognormal(0.1, 0.2)
    mean = np.array(cv2.mean(crop)[:3])
    shift = mean.mean() * (1 - matrix.sum(1)) + rng.normal(0, 20) + rng.normal(0, 10, 3)
    return cv2.transform(crop, np.column_stack([matrix, shift]))


def _as_print(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One ink on paper, from a pen's thin lines to a woodcut's solid blacks."""
    fine = rng.uniform(0.5, 1.6)
    grey = cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), fine)
    lines = grey - rng.uniform(0.75, 1) * cv2.GaussianBlur(grey, (0, 0), fine * rng.uniform(1.6, 3))
    cut = np.quantile(lines[::4, ::4], rng.uniform(0.1, 0.65))
    paper = ((lines - cut) / (lines.std() * rng.uniform(0.15, 0.9) + 1e-3) + 0.5).clip(0, 1)
    ink = rng.uniform(0, 45) + rng.normal(0, 10, 3)
    sheet = rng.uniform(205, 255) + rng.normal(0, 8, 3)
    tooth: np.ndarray = rng.standard_normal(paper[:, :, None].shape, np.float32) * rng.uniform(0, 3)
    printed = ink + paper[:, :, None] * (sheet - ink) + tooth
    return printed.clip(0, 255).astype(np.uint8)
