"""Joining the finished segments and the source's other tracks into one file."""

import math
from fractions import Fraction
from pathlib import Path

from stylekit.errors import StylekitError
from stylekit.media.video.encode import FRAMES_FOLDER, Job
from stylekit.media.video.ffmpeg import Ffmpeg, source_input
from stylekit.media.video.formats import FOLDER, GIF, MOV, MP4
from stylekit.media.video.options import VideoOptions
from stylekit.media.video.workspace import Workspace, flush_to_disk

_CUE_LOOKBACK = 60  # seconds before a cut in which a subtitle still on screen may have begun


def assemble(job: Job, options: VideoOptions, tracks: list[str], workspace: Workspace) -> Path:
    """Return the finished file or folder, still inside the work folder."""
    if job.container is FOLDER:
        return workspace.folder / FRAMES_FOLDER
    playlist, draft = workspace.new_path(), workspace.new_path()
    _list_segments(workspace, playlist)
    segments = ["-f", "concat", "-auto_convert", "0", "-i", playlist.name]
    if job.container is GIF:
        # One palette for the whole clip does not flicker. Two passes keep the memory flat.
        palette = workspace.new_path().name
        as_png = ["-c:v", "png", "-f", "image2pipe", palette]
        _run(job, workspace, [*segments, "-vf", "palettegen=reserve_transparent=0", *as_png])
        graph = (
            "[0]settb=1/100,setpts='if(lte(PTS,PREV_OUTPTS),PREV_OUTPTS+1,PTS)'[timed];"
            "[timed][1]paletteuse=dither=bayer:bayer_scale=4"
        )
        arguments = [*segments, "-f", "png_pipe", "-i", palette, "-filter_complex", graph]
        arguments += ["-fps_mode", "passthrough", "-enc_time_base", "1/100"]
    else:
        arguments = _mux_arguments(job, options, tracks, segments, workspace)
    _run(job, workspace, [*arguments, "-f", job.container.muxer, draft.name])
    flush_to_disk(draft)
    return draft


def _list_segments(workspace: Workspace, playlist: Path) -> None:
    lines = []
    for segment in workspace.segments:
        # Rounding each end, rather than the difference, keeps errors from adding up.
        length = _microseconds(segment.end) - _microseconds(segment.start)
        lines.append(f"file {segment.name}\nduration {length}us\n")
    playlist.write_text("".join(lines))


def _mux_arguments(
    job: Job, options: VideoOptions, tracks: list[str], segments: list[str], workspace: Workspace
) -> list[str]:
    clip, first_frame, last = job.clip, workspace.segments[0].start, workspace.segments[-1]
    origin = first_frame if options.start else min(first_frame, Fraction(0))
    limit = [] if options.duration is None else ["-t", f"{options.duration:f}"]
    arguments = ["-itsoffset", f"{_microseconds(first_frame - origin)}us", *segments]
    if tracks:
        seek = max(0, math.floor(origin) - _CUE_LOOKBACK) if clip.seeks_exactly else 0
        if seek:
            arguments += ["-noaccurate_seek", "-ss", str(seek)]
        arguments += ["-itsoffset", f"{_microseconds(seek - origin)}us", *source_input(clip.path)]
        if not clip.seeks_exactly:
            # Time zero of an MPEG stream depends on the tracks in use: use those the decoder did.
            arguments += ["-map", "1:V:0", *clip.map_audio(1), "-c", "copy", *limit]
            arguments += ["-f", "null", "-"]
    # Durations are set anew, because ffmpeg reads those of VP9 back wrongly.
    end = float(last.end - origin)
    length = f"if(eq(N,{workspace.frames_done - 1}),round({end:f}/TB),NEXT_PTS)-PTS"
    arguments += ["-bsf:v", f"setts=pts=PTS:dts=DTS:duration='{length}'"]
    # The file's own tags go, since every maker has another name for the location.
    arguments += ["-map", "0:v", "-c:v", "copy", *tracks, *limit, "-map_metadata:g", "-1"]
    arguments += ["-metadata:s", "location=", "-avoid_negative_ts", "disabled"]
    if job.container in (MP4, MOV):
        arguments += ["-movflags", "+faststart"]
    return arguments


def _run(job: Job, workspace: Workspace, arguments: list[str]) -> None:
    # A line for each frame proves that none is missing, and stops an orphan with a broken pipe.
    roll_call = ["-map", "0:v", "-c", "copy", "-flush_packets", "1", "-f", "framecrc", "-"]
    with Ffmpeg([*arguments, *roll_call], folder=workspace.folder) as ffmpeg:
        count = sum(line.startswith(b"0,") for line in ffmpeg.output)
        failure = ffmpeg.finish()
    if not failure and count != workspace.frames_done:
        failure = f"only {count} of {workspace.frames_done} frames could be joined"
    if failure:
        raise StylekitError(f"{job.target}: cannot be written: {failure}")


def _microseconds(seconds: Fraction) -> int:
    return round(seconds * 10**6)
