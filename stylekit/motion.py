"""Optical flow between two frames."""

import cv2
import numpy as np

from stylekit.resizing import mirror_to, positions, resize, size_of

SMALLEST_SIDE = 64  # OpenCV's DIS fails on smaller frames.
CUT = 0.25  # Of the contrast: the mean difference that is left at a cut, at least.


def optical_flow(finder: cv2.DISOpticalFlow, frame: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(H, W, 2): how far each pixel of one RGB frame lies from its place in the other."""
    greys = [mirror_to(cv2.cvtColor(f, cv2.COLOR_RGB2GRAY), SMALLEST_SIDE) for f in (frame, other)]
    return finder.calc(greys[0], greys[1], None)[: frame.shape[0], : frame.shape[1]]  # type: ignore[call-overload]


def fetch(maps: np.ndarray, flow: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """`maps` of the other frame, brought to where `flow` starts."""
    places = flow + positions(size_of(flow))
    return cv2.remap(maps, places, None, interpolation, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def stays_inside(flow: np.ndarray) -> np.ndarray:
    width, height = size_of(flow)
    places = flow + positions((width, height))
    return cv2.inRange(places, (-0.5, -0.5), (width - 0.5, height - 0.5)) > 0  # type: ignore[call-overload]


def is_cut(frame: np.ndarray, earlier: np.ndarray) -> bool:
    """Whether a new shot begins: motion cannot explain the change, at a glance."""
    size = (96, 64)
    now, before = (resize(each, size) for each in (frame, earlier))
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(1)
    left = cv2.absdiff(now, fetch(before, optical_flow(finder, now, before))).mean()
    contrast = np.mean([cv2.meanStdDev(each)[1] for each in (now, before)])
    return bool(left > CUT * (contrast + 8))
