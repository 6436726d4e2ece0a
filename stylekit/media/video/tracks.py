"""Carrying the source's sound, subtitles and chapters into the target."""

from collections.abc import Callable

from stylekit.media.video.clip import Clip
from stylekit.media.video.ffmpeg import source_input, succeeds
from stylekit.media.video.formats import MKV, MOV, MP4, Container
from stylekit.media.video.options import VideoOptions

_TEXT_SUBTITLES = ("subrip", "ass", "ssa", "webvtt", "mov_text", "text")
_OPUS_LAYOUTS = "aformat=channel_layouts=7.1|6.1|5.1|5.0|quad|3.0|stereo|mono"


def plan_tracks(
    clip: Clip,
    container: Container,
    options: VideoOptions,
    on_notice: Callable[[str], None],
) -> list[str]:
    """ffmpeg's output options, given the source as input 1 with the cut's start at time zero."""

    def leave_out(what: str, why: str) -> None:
        on_notice(f"{clip.path}: {what} left out: {why}")

    if container.audio_encoder is None:
        held = {"sound": clip.audio, "subtitles": clip.subtitles, "chapters": clip.has_chapters}
        if lost := [kind for kind, present in held.items() if present]:
            leave_out(" and ".join(lost), f"{container.name} holds only pictures")
        return []

    arguments = ["-map_chapters", "1"] if clip.has_chapters else []
    kept = 0
    for number, track in enumerate(clip.audio, 1):
        if track.codec in container.copied_audio:
            flags = {"-c": "copy"}
            if options.start:
                # An MP4 edit list hides the lead-in, which makes the cut exact to the sample.
                lead_in = 0.1 if container in (MP4, MOV) else 0
                flags["-bsf"] = f"noise=amount=0:drop='lt(pts*tb,-{lead_in})'"
        else:
            flags = {"-c": container.audio_encoder, "-filter": "atrim=start=0"}
            if container.audio_encoder == "libopus":
                flags["-filter"] += f",{_OPUS_LAYOUTS}"
            # Found out now, rather than after hours of painting.
            trial = [*source_input(clip.path), "-map", f"0:{track.index}", "-frames", "1"]
            if not succeeds([*trial, *_for_track("a:0", flags)]):
                leave_out(f"sound track {number}", f"{track.codec} cannot be converted")
                continue
        arguments += ["-map", f"1:{track.index}", *_for_track(f"a:{kept}", flags)]
        kept += 1

    kept = 0
    for number, track in enumerate(clip.subtitles, 1):
        encoder = (
            "copy" if track.codec in container.copied_subtitles else container.subtitle_encoder
        )
        if encoder is None or (encoder != "copy" and track.codec not in _TEXT_SUBTITLES):
            leave_out(f"subtitle track {number}", f"{container.name} cannot hold {track.codec}")
            continue
        flags = {"-c": encoder}
        if options.start or options.duration:
            flags["-bsf"] = _clip_cues(options.duration)
        arguments += ["-map", f"1:{track.index}", *_for_track(f"s:{kept}", flags)]
        kept += 1
    if container is MKV and clip.subtitles:
        arguments += ["-map", "1:t?", "-c:t", "copy"]  # their fonts
    return arguments


def _clip_cues(duration: float | None) -> str:
    """Keep the part of a cue that lies inside the cut."""
    end = "PTS+DURATION" if duration is None else f"min(PTS+DURATION,{duration:f}/TB)"
    return (
        "noise=amount=0:drop='lt(pts,0)*lte(pts+duration,0)',"
        f"setts=pts='max(PTS,0)':dts='max(DTS,0)':duration='{end}-max(PTS,0)'"
    )


def _for_track(track: str, flags: dict[str, str]) -> list[str]:
    return [part for name, value in flags.items() for part in (f"{name}:{track}", value)]
