"""What is known about a source and about each of its frames."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

MAX_PIXELS = 8192 * 8192  # of one frame
TOO_LARGE = "its frames are larger than the limit of 67 megapixels (8192×8192)"


@dataclass(frozen=True)
class Frame:
    pixels: np.ndarray  # height x width x 3, uint8, upright RGB
    start: Fraction  # seconds from the beginning of the file
    end: Fraction

    @property
    def time(self) -> float:
        return float(self.start)


@dataclass(frozen=True)
class Coding:
    """How the source stores colour, in ffmpeg's names."""

    pixel_format: str = "rgb24"
    range: str = "unknown"
    matrix: str = "unknown"
    primaries: str = "unknown"
    transfer: str = "unknown"


@dataclass(frozen=True)
class Track:
    index: int  # among all the streams of the file
    codec: str


@dataclass(frozen=True)
class Clip:
    path: Path
    width: int  # upright, in pixels
    height: int
    frame_rate: Fraction  # nominal: frames carry their own times
    time_base: Fraction  # every frame's time is a multiple of this
    duration: float | None  # seconds, as the header claims
    frame_count: int | None  # an estimate
    pixel_aspect: Fraction = Fraction(1)
    coding: Coding = Coding()
    audio: tuple[Track, ...] = ()
    subtitles: tuple[Track, ...] = ()
    has_chapters: bool = False
    seeks_exactly: bool = False
    frame_files: tuple[Path, ...] = ()  # when `path` is a folder

    def map_audio(self, input_number: int) -> list[str]:
        """The ffmpeg options that select every sound track."""
        return [part for t in self.audio for part in ("-map", f"{input_number}:{t.index}")]

    def fit(self, longest_side: int | None) -> tuple[int, int]:
        """The width and height within `longest_side`. Never larger than the source."""
        longest = max(self.width, self.height)
        if longest_side is None or longest_side >= longest:
            return self.width, self.height

        def shrink(side: int) -> int:
            if side == longest:
                return longest_side
            # The free side is made even, which every codec and player likes.
            return min(longest_side, side, max(2, 2 * round(side * longest_side / longest / 2)))

        return shrink(self.width), shrink(self.height)
