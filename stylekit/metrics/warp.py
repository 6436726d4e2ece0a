"""The warp error: how much a result changes once the source's motion is accounted for."""

from collections import deque

import cv2
import numpy as np

from stylekit.motion import fetch, is_cut, optical_flow, stays_inside

GAPS = (1, 10)


class WarpError:
    """Takes a clip frame by frame, and keeps only the last few."""

    def __init__(self) -> None:
        self.finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        self.shot: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=max(GAPS))
        self.errors: dict[int, list[float]] = {gap: [] for gap in GAPS}

    def add(self, source: np.ndarray, result: np.ndarray) -> None:
        if self.shot and is_cut(source, self.shot[-1][0]):
            self.shot.clear()
        for gap in (gap for gap in GAPS if gap <= len(self.shot)):
            earlier_source, earlier_result = self.shot[-gap]
            back = optical_flow(self.finder, source, earlier_source)
            forth = optical_flow(self.finder, earlier_source, source)
            agree = (np.linalg.norm(back + fetch(forth, back), axis=2) <= 1) & stays_inside(back)
            if agree.any():
                change = (result - fetch(earlier_result.astype(np.float32), back))[agree] / 255
                self.errors[gap].append(float(np.sqrt(np.square(change).mean())))
        self.shot.append((source, result))

    def means(self) -> dict[str, float | None]:
        return {f"warp_{gap}": float(np.mean(e)) if e else None for gap, e in self.errors.items()}
