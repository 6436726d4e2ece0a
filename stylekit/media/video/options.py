"""What the user may choose about a render."""

import math
from dataclasses import dataclass
from fractions import Fraction

from stylekit.errors import StylekitError


@dataclass(frozen=True)
class VideoOptions:
    start: float = 0  # seconds
    duration: float | None = None
    size: int | None = None  # the longest side in pixels; it only shrinks
    codec: str | None = None
    crf: int | None = None
    fps: float | None = None  # of a folder of numbered frames
    hardware: bool = False  # use a hardware encoder if one works and no codec or crf is chosen

    def __post_init__(self) -> None:
        if not 0 <= self.start < 1e9:
            raise StylekitError(f"--start must be a time in the clip, not {self.start:g}")
        if self.duration is not None and not 0 < self.duration < math.inf:
            raise StylekitError(f"--duration must be more than 0, not {self.duration:g}")
        if self.size is not None and self.size < 2:
            raise StylekitError(f"--size must be at least 2, not {self.size}")
        if self.fps is not None and not 0.01 <= self.fps <= 1000:
            raise StylekitError(f"--fps must be from 0.01 to 1000, not {self.fps:g}")

    @property
    def span(self) -> tuple[Fraction, Fraction | None]:
        """The start and end as the decimals typed: the float 0.2 is later than a frame at 1/5."""
        start = Fraction(str(self.start))
        return start, None if self.duration is None else start + Fraction(str(self.duration))
