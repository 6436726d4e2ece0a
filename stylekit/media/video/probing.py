"""Finding out what a source holds. The bundled ffmpeg comes without ffprobe."""

import re
import secrets
from fractions import Fraction
from pathlib import Path

from stylekit.errors import StylekitError
from stylekit.media.pictures.formats import BY_EXTENSION, sniff
from stylekit.media.pictures.opening import open_picture
from stylekit.media.video.clip import MAX_PIXELS, TOO_LARGE, Clip, Coding, Track
from stylekit.media.video.ffmpeg import Ffmpeg, source_input
from stylekit.media.video.numbered import DEFAULT_FPS, probe_folder
from stylekit.media.video.truncation import check_whole


def is_video(path: Path) -> bool:
    """Whether to read `path` as a clip rather than as a still. It starts no ffmpeg."""
    if not path.is_file():
        return path.is_dir()
    format = sniff(path)
    if format is None:
        return path.suffix.lower() not in BY_EXTENSION
    if not format.animation:
        return False
    with open_picture(path) as image:
        return getattr(image, "is_animated", False)


def probe(source: Path, fps: float | None = None) -> Clip:
    """Describe a video file, or a folder of numbered frames shown at `fps`."""
    if source.is_dir():
        return probe_folder(source, fps)
    if not source.is_file():
        raise StylekitError(f"{source}: {'is not a file' if source.exists() else 'no such file'}")
    if fps is not None:
        raise StylekitError(f"{source}: keeps its own frame times; --fps is for numbered frames")
    if sniff(source) and not is_video(source):
        raise StylekitError(f"{source}: is a still picture; use `stylekit stylize`")

    # The log quotes the file's own text, so what matters is read from places that text cannot
    # reach: the header on standard output, and the lines of a filter with a secret name.
    showinfo = f"showinfo@{secrets.token_hex(8)}"
    arguments = ["-max_pixels", str(MAX_PIXELS), *source_input(source)]
    # `u` leaves out sound tracks that a broadcast announces but never fills.
    arguments += ["-map", "0:V:0", "-map", "0:a:u:?", "-map", "0:s?", "-c", "copy"]
    arguments += ["-c:v", "wrapped_avframe", "-vf", f"{showinfo}=checksum=0", "-frames:v", "1"]
    arguments += ["-fps_mode", "passthrough", "-map_metadata", "-1", "-f", "framecrc", "-"]
    with Ffmpeg(arguments, level="info") as ffmpeg:
        header = "".join(line.decode() for line in ffmpeg.output if line.startswith(b"#"))
        failure = ffmpeg.finish()
    summary, _, shown = "\n".join(ffmpeg.log).partition(showinfo)
    timing = re.search(r"time_base: (\d+/\d+), frame_rate: (\d+)/(\d+)", shown)
    frame = re.search(r" fmt:(\S+) .*?sar:(\d+)/(\d+) s:(\d+)x(\d+)", shown)
    colour = re.search(r"color_range:(\S+) color_space:(\S+) \w+:(\S+) color_trc:(\S+)", shown)
    if failure or not (timing and frame):
        raise StylekitError(f"{source}: {_explain(ffmpeg.errors, failure)}")

    rate = _usual_rate(summary, _ratio(timing[2], timing[3]))
    clock = re.search(r"^\[info\]   Duration: (\d+):(\d+):(\d+\.\d+),", summary, re.MULTILINE)
    duration = int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3]) if clock else None
    streams = re.findall(r"#media_type \d+: (\w+)\s+#codec_id \d+: (\S+)", header)
    # The mapping is logged after all of the file's text, so the last matches are the real ones.
    indexes = re.findall(r"Stream #0:(\d+) -> #0:", summary)[-len(streams) :]
    tracks = [
        (kind, Track(int(i), codec)) for i, (kind, codec) in zip(indexes, streams, strict=True)
    ]
    demuxer = re.findall(r"^\[info\] Input #0, (\w+)", summary, re.MULTILINE)[0]
    check_whole(source, demuxer)
    return Clip(
        source,
        width=int(frame[4]),
        height=int(frame[5]),
        frame_rate=rate,
        time_base=Fraction(timing[1]),
        duration=duration,
        frame_count=max(1, round(duration * rate)) if duration else None,
        pixel_aspect=_ratio(frame[2], frame[3]) or Fraction(1),
        coding=Coding(frame[1], *(colour.groups() if colour else ())),
        audio=tuple(track for kind, track in tracks if kind == "audio"),
        subtitles=tuple(track for kind, track in tracks if kind == "subtitle"),
        has_chapters="\n[info]   Chapters:\n" in summary,
        seeks_exactly=demuxer in ("mov", "matroska"),
    )


def _ratio(numerator: str, denominator: str) -> Fraction:
    """Zero where ffmpeg does not know."""
    return Fraction(int(numerator), int(denominator)) if int(denominator) else Fraction(0)


def _usual_rate(summary: str, stated: Fraction) -> Fraction:
    """The stated rate is exact, but for variable-rate clips it can be many times the mean."""
    match = re.search(r"^\[info\]   Stream #.*: Video: .*, (\d+\.?\d*) fps", summary, re.MULTILINE)
    mean = Fraction(match[1]) if match else Fraction(0)
    if mean and abs(stated - mean) > mean / 100:
        return mean
    return stated or Fraction(DEFAULT_FPS)


def _explain(errors: list[str], failure: str | None) -> str:
    text = "\n".join(errors)
    if "exceeds specified max pixel count" in text:
        return TOO_LARGE
    if "matches no streams" in text:
        return "has no video"
    if "not on whitelist" in text:
        return "has no video in a supported format (playlists are not followed)"
    if "Permission denied" in text:
        return "cannot be read: Permission denied"
    if "no decoder found" in text:
        return "its video uses a codec that ffmpeg cannot decode"
    return f"is damaged, cut short or not a video ({failure or 'no frame can be decoded'})"
