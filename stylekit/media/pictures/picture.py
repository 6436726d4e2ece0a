"""A picture in memory."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

Metadata = dict[int, Any]  # EXIF tag number -> value; text is bytes


@dataclass
class Picture:
    """Upright sRGB frames, and what a result inherits through `dataclasses.replace`."""

    frames: list[np.ndarray]  # H×W×3, or H×W×4 with straight alpha; uint8 or uint16
    durations: list[int] = field(default_factory=list)  # milliseconds a frame; empty for a still
    loop: int = 0  # times an animation plays; 0 is for ever
    metadata: Metadata = field(default_factory=dict)
    format: str | None = None  # of the source file, as Pillow names it

    @property
    def pixels(self) -> np.ndarray:
        return self.frames[0]
