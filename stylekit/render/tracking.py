"""Following a shot's motion on a small copy, so that strokes can travel with what they paint."""

import cv2
import numpy as np

from stylekit.marks import SHEET
from stylekit.motion import fetch, is_cut, optical_flow, stays_inside
from stylekit.resizing import Size, resize, with_area

TRACKING_AREA = 320 * 180
STILL = 0.06  # Flow shorter than this many tracking pixels is noise.
MISMATCH = 10.0  # Levels between a pixel and its past at which the past counts for a third.
MOST_STRAIN = 0.5  # Marks stretched or squeezed further than this are laid afresh.

# The channels of the field that `Tracker.follow` returns.
FLOW, OFFSETS, TRUST, NEW_SHOT = slice(0, 2), slice(2, 4), 4, 5


class Tracker:
    def __init__(self) -> None:
        self.finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self.finder.setFinestScale(0)
        self.finder.setGradientDescentIterations(8)
        self.finder.setVariationalRefinementIterations(3)
        self.state: dict[str, np.ndarray] = {}

    def follow(self, frame: np.ndarray, working: Size) -> np.ndarray:
        """A coarse field (h, w, 6) for the next frame, with lengths in pixels of `working`."""
        size = min(working, with_area(working, TRACKING_AREA))
        small, before = resize(frame, size).copy(), self.state
        field = np.zeros((size[1], size[0], 6), np.float32)
        if not before or is_cut(small, before["small"]):
            field[:, :, NEW_SHOT] = 1
            self.state = {
                "small": small,
                "offsets": np.zeros((size[1], size[0], 2), np.float32),
                "strain": np.zeros((size[1], size[0], 3), np.float32),
                "camera": np.zeros(2, np.float32),
            }
            return field

        flow = optical_flow(self.finder, small, before["small"])
        length = cv2.magnitude(*cv2.split(flow))
        flow = flow * (length / STILL - 1).clip(0, 1)[:, :, None]
        inside = stays_inside(flow)
        field[:, :, TRUST] = _agreement(small, fetch(before["small"], flow)) * inside
        field[:, :, FLOW] = moves = flow * np.divide(working, size, dtype=np.float32)

        camera = before["camera"] + np.median(moves[::8, ::8], (0, 1))
        offsets = _carry_offsets(before["offsets"], flow) + moves
        strain = fetch(before["strain"], flow) + _strain(flow)
        worn = cv2.transform(strain * strain, np.ones((1, 3))) > MOST_STRAIN**2
        offsets[worn], strain[worn] = camera, 0
        turns = SHEET * np.round(camera / SHEET)  # The sheet repeats, and floats lose precision.
        offsets -= turns
        field[:, :, OFFSETS] = offsets
        self.state = {
            "small": small,
            "offsets": offsets,
            "strain": strain,
            "camera": camera - turns,
        }
        return field


def _agreement(frame: np.ndarray, past: np.ndarray) -> np.ndarray:
    """1 where the past matches the frame; 0 at and beside anything newly uncovered."""
    mismatch = cv2.transform(cv2.absdiff(frame, past), np.full((1, 3), 1 / 3))
    mismatch = cv2.blur(cv2.dilate(mismatch, np.ones((3, 3), np.uint8)), (3, 3))
    return np.exp(-np.square(mismatch / np.float32(MISMATCH)))


def _carry_offsets(offsets: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """Smoothly within one surface, but never half-way between two."""
    smooth, nearest = fetch(offsets, flow), fetch(offsets, flow, cv2.INTER_NEAREST)
    return np.where(np.abs(smooth - nearest) < 1, smooth, nearest)


def _strain(flow: np.ndarray) -> np.ndarray:
    """Stretch across, stretch down and shear. Turning does marks no harm."""
    across, down = (cv2.Sobel(flow, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
    return cv2.merge([across[:, :, 0], down[:, :, 1], 0.7 * (across[:, :, 1] + down[:, :, 0])])
