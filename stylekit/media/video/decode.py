"""Reading every frame once, with its own time."""

import math
import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from queue import SimpleQueue

import numpy as np

from stylekit.errors import StylekitError
from stylekit.media.video.clip import MAX_PIXELS, Clip, Frame
from stylekit.media.video.colour import to_rgb
from stylekit.media.video.ffmpeg import Ffmpeg, source_input
from stylekit.media.video.numbered import read_folder
from stylekit.media.video.options import VideoOptions
from stylekit.media.video.probing import probe

_TIME_LINE = re.compile(r"0, +-?\d+, +(-?\d+), +(-?\d+), +\d+, 0x[0-9a-f]{8}")  # of framecrc
# The Matroska reader logs damage, skips it and reports success even under -xerror.
_QUIET_DAMAGE = re.compile(r"File ended prematurely|EBML|exceeds containing master|Truncat")
_SEEK_MARGIN = 2  # seconds: a frame may refer to one before the keyframe that a seek finds


def read_frames(
    source: Path,
    *,
    start: float = 0,
    duration: float | None = None,
    size: int | None = None,
    fps: float | None = None,
) -> Generator[Frame, None, None]:
    """The frames of `source`, chosen as by `VideoOptions`. Closing the iterator stops ffmpeg."""
    options = VideoOptions(start=start, duration=duration, size=size, fps=fps)
    return decode(probe(source, fps), options)


def decode(
    clip: Clip, options: VideoOptions, resume_at: Fraction | None = None
) -> Generator[Frame, None, None]:
    """Each frame ends where the next begins, which the durations in a file do not promise."""
    start, end = options.span
    size = clip.fit(options.size)
    frames = (
        read_folder(clip, resume_at or start, size)
        if clip.frame_files
        else _read_file(clip, resume_at if resume_at is not None else start or None, size)
    )
    held = None
    with closing(frames):
        for frame in frames:
            if held:
                held = replace(held, end=frame.start)
            elif resume_at not in (None, frame.start) and clip.seeks_exactly:
                frames.close()  # the file's index is wrong, and frames would go missing
                yield from decode(replace(clip, seeks_exactly=False), options, resume_at)
                return
            if end is not None and frame.start >= end:
                break
            if held:
                yield held
            held = frame
    if held is None:
        raise StylekitError(f"{clip.path}: has no frames {_describe_span(clip, options)}")
    if end is not None:  # a screen recording may hold one frame for minutes
        limit = max(end, held.start + 1 / clip.frame_rate)
        held = replace(held, end=min(held.end, math.ceil(limit / clip.time_base) * clip.time_base))
    yield held


def _read_file(
    clip: Clip, start: Fraction | None, size: tuple[int, int]
) -> Generator[Frame, None, None]:
    tick = clip.time_base
    # Whole seconds are a whole number of ticks, so a seek shifts no time by rounding.
    seek = max(0, math.floor(start) - _SEEK_MARGIN) if start and clip.seeks_exactly else 0
    first_tick = None if start is None else math.ceil((start - seek) / tick)
    usual_ticks = max(1, round(1 / clip.frame_rate / tick))
    times: SimpleQueue[tuple[int, int] | None] = SimpleQueue()

    def collect_time(line: str) -> bool:
        match = _TIME_LINE.search(line)
        if not line:
            times.put(None)
        elif match and (first_tick is None or int(match[1]) >= first_tick):
            times.put((int(match[1]), int(match[2])))
        return bool(match)

    with Ffmpeg(_arguments(clip, seek, first_tick, size), on_line=collect_time) as ffmpeg:
        while True:
            pixels = np.empty((size[1], size[0], 3), np.uint8)
            if ffmpeg.output.readinto(pixels.data) < pixels.nbytes or not (time := times.get()):
                break
            begins = seek + time[0] * tick
            yield Frame(pixels, begins, begins + (time[1] if time[1] > 0 else usual_ticks) * tick)
        failure = ffmpeg.finish() or next(filter(_QUIET_DAMAGE.search, ffmpeg.errors), None)
    if failure == "Could not open encoder before EOF":  # the seek went past the last frame
        return
    if failure and not ffmpeg.errors:
        raise StylekitError(f"{clip.path}: reading failed: {failure}")
    if failure:
        raise StylekitError(f"{clip.path}: is damaged or cut short ({failure})")


def _arguments(clip: Clip, seek: int, first_tick: int | None, size: tuple[int, int]) -> list[str]:
    trim = "" if first_tick is None else f"trim=start_pts={first_tick},"
    graph = (
        # Frames that share a time are moved one tick apart, since no container keeps both.
        "[0:V:0]setpts='if(lte(PTS,PREV_OUTPTS),PREV_OUTPTS+1,PTS)',split[times][all];"
        f"[all]{trim}{to_rgb(clip, *size)}[pixels]"
    )
    as_they_come = ["-fps_mode", "passthrough", "-enc_time_base", str(clip.time_base)]
    arguments = ["-xerror", "-max_pixels", str(MAX_PIXELS)]
    if seek:
        arguments += ["-noaccurate_seek", "-ss", str(seek)]
    arguments += [*source_input(clip.path), "-filter_complex", graph]
    arguments += ["-map", "[pixels]", *as_they_come, "-threads", "1", "-avioflags", "direct"]
    arguments += ["-f", "rawvideo", "-"]
    # Skipped frames are reported too: it is on a broken pipe that an orphaned ffmpeg stops.
    arguments += ["-map", "[times]", *as_they_come, "-c:v", "wrapped_avframe"]
    arguments += ["-flush_packets", "1", "-f", "framecrc", "pipe:2"]
    if clip.audio:
        # Time zero of an MPEG stream is the start of the earliest track in use, so all are used.
        arguments += [*clip.map_audio(0), "-c", "copy", "-f", "null", "-"]
    return arguments


def _describe_span(clip: Clip, options: VideoOptions) -> str:
    span = f"from {options.start:g} s"
    if options.duration is not None:
        span += f" to {options.start + options.duration:g} s"
    return span + (f"; it lasts {clip.duration:g} s" if clip.duration else "")
