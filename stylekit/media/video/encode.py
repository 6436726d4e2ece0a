"""Encoding a run of painted frames into one segment."""

import struct
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from stylekit.errors import StylekitError
from stylekit.media.video import matroska
from stylekit.media.video.clip import Clip, Frame
from stylekit.media.video.colour import from_rgb
from stylekit.media.video.ffmpeg import Ffmpeg
from stylekit.media.video.formats import FOLDER, Codec, Container

FRAMES_FOLDER = "frames"


@dataclass(frozen=True)
class Job:
    """What stays the same throughout a render."""

    clip: Clip
    target: Path
    container: Container
    codec: Codec
    width: int
    height: int

    @property
    def padding(self) -> tuple[int, int]:
        """The columns and rows that the codec needs beyond the picture."""
        return (self.width % 2, self.height % 2) if self.codec.needs_even_size else (0, 0)


class SegmentEncoder:
    """Writes `path`, whose times count from its first frame, or numbered frames beside it."""

    def __init__(self, job: Job, path: Path, frames_before: int) -> None:
        self._job = job
        self._path = path
        self._origin: Fraction | None = None
        # It runs in the work folder, so that no `%` in the user's path is read as a pattern.
        self.ffmpeg = Ffmpeg(_arguments(job, path.name, frames_before), folder=path.parent)

    def write(self, frame: Frame) -> None:
        job = self._job
        pixels = np.ascontiguousarray(frame.pixels)
        if any(job.padding):
            pixels = np.pad(pixels, [(0, job.padding[1]), (0, job.padding[0]), (0, 0)], "edge")
        header = b""
        if self._origin is None:
            self._origin = frame.start
            # Only a hint, by which encoders choose a level. Variable-rate files claim up to 90000.
            rate = min(job.clip.frame_rate, Fraction(240))
            header = matroska.stream_header(pixels.shape[1], pixels.shape[0], rate)
        header += matroska.frame_header(
            frame.start - self._origin, frame.end - frame.start, pixels.nbytes
        )
        try:
            self.ffmpeg.input.write(header)
            self.ffmpeg.input.write(pixels.data)
        except OSError as error:
            raise self._failure(self.ffmpeg.finish() or "ffmpeg stopped early") from error

    def finish(self) -> None:
        if failure := self.ffmpeg.finish():
            raise self._failure(failure)
        if any(self._job.padding):
            _declare_size(self._path, self._job.width, self._job.height)

    def _failure(self, cause: str) -> StylekitError:
        return StylekitError(f"{self._job.target}: encoding failed: {cause}")


def _arguments(job: Job, name: str, frames_before: int) -> list[str]:
    codec, aspect, tick = job.codec, job.clip.pixel_aspect, job.clip.time_base
    colours = from_rgb(codec.pixel_format, job.width + job.padding[0], job.height + job.padding[1])
    arguments = ["-xerror", "-filter_threads", "1", "-threads", "1", "-probesize", "32"]
    arguments += ["-f", "matroska", "-i", "-", "-vf", f"{colours},setsar={aspect}:max=65535"]
    arguments += ["-fps_mode", "passthrough", "-enc_time_base", str(tick)]
    arguments += ["-c:v", *codec.arguments.split()]
    if codec.crf is not None:
        arguments += ["-crf", str(codec.crf)]
    if job.container is FOLDER:
        first = str(frames_before + 1)
        return [*arguments, "-start_number", first, "-f", "image2", f"{FRAMES_FOLDER}/%06d.png"]
    if any(job.padding):
        arguments += ["-movflags", "+faststart"]  # puts the header where `_declare_size` looks
    muxer = "mov" if codec.arguments.startswith("prores") else "mp4"
    return [*arguments, "-video_track_timescale", str(tick.denominator), "-f", muxer, name]


def _declare_size(path: Path, width: int, height: int) -> None:
    """Give the container the odd size that 4:2:0 H.264 cannot state, so players crop the padding.

    ffmpeg has no option for this, but carries it from the segments into the finished file.
    """
    with path.open("r+b") as file:
        file.seek(file.read(4096).index(b"stsd") + 44)  # the first sample entry's width and height
        file.write(struct.pack(">HH", width, height))
