"""Making small clips with ffmpeg, and reading results with PyAV, which shares no code with ours."""

import subprocess
from dataclasses import dataclass

import av
import numpy as np
from imageio_ffmpeg import get_ffmpeg_exe

from stylekit.media.video import VideoOptions, probe, render_video

# Frame n is the flat grey 4n, so a missing, doubled or misplaced frame shows.
COUNTER = "color=s=64x48:r=25:d=2,format=gbrp,geq=r=4*N:g=4*N:b=4*N,format=yuv420p"
UNEVEN = "settb=1/90000,setpts='N*3001+mod(N*N,7)*401'"


def make(path, *arguments, video=COUNTER):
    source = ["-f", "lavfi", "-i", video] if video else []
    command = [get_ffmpeg_exe(), "-v", "error", "-y", *source, *map(str, arguments)]
    subprocess.run([*command, f"file:{path}"], check=True, stdin=subprocess.DEVNULL)
    return path


def make_uneven(path, *arguments):
    timing = ["-vf", UNEVEN, "-fps_mode", "passthrough", "-enc_time_base:v", "1/90000"]
    return make(path, *arguments, *timing)


def beep(at):
    """Options for an input of two seconds that is silent until `at`."""
    return ["-f", "lavfi", "-i", f"aevalsrc='gte(t,{at})*0.8*sin(2*PI*880*t)':s=48000:d=2"]


class Unchanged:
    batch_size = 4

    def __call__(self, frames):
        return frames

    def state(self):
        return {}

    def restore(self, state):
        pass


class Counting:
    """Paints the lower half with its count of frames, which only a restored state gets right."""

    batch_size = 2

    def __init__(self):
        self.count = 0
        self.painted = 0

    def __call__(self, frames):
        for frame in frames:
            frame[24:] = 4 * self.count
            self.count += 1
            self.painted += 1
        return frames

    def state(self):
        return {"count": np.array(self.count)}

    def restore(self, state):
        self.count = int(state["count"])


def render(source, target, painter=None, *, settings="", force=False, on_progress=None, **options):
    """Returns the notices."""
    notices = []
    render_video(
        probe(source, options.get("fps")),
        target,
        painter or Unchanged(),
        VideoOptions(**options),
        settings=settings,
        force=force,
        on_progress=on_progress or (lambda done, total: None),
        on_notice=notices.append,
    )
    return notices


@dataclass
class Video:
    times: list[float]
    end: float
    frames: list[np.ndarray]

    def numbers(self, row=4):
        return [round(frame[row].mean() / 4) for frame in self.frames]


def read(path):
    with path.open("rb") as file, av.open(file) as container:
        frames = list(container.decode(video=0))
        end = container.duration / av.time_base
    exact = av.video.reformatter.Interpolation
    flags = exact.BILINEAR | exact.ACCURATE_RND | exact.FULL_CHR_H_INT
    pixels = [frame.to_ndarray(format="rgb24", interpolation=flags) for frame in frames]
    return Video([frame.time for frame in frames], end, pixels)


def beep_time(path, track=0):
    with av.open(str(path)) as container:
        for frame in container.decode(audio=track):
            samples = np.abs(frame.to_ndarray()[0].astype(float))
            full = 1 if "flt" in frame.format.name else 2 ** (frame.format.bits - 1)
            if (loud := np.flatnonzero(samples > 0.3 * full)).size:
                return frame.time + loud[0] / frame.sample_rate
    raise AssertionError("no beep")


def cues(path):
    with av.open(str(path)) as container:
        return [
            (round(float(p.pts * p.time_base), 2), round(float(p.duration * p.time_base), 2))
            for p in container.demux(subtitles=0)
            if b"cue" in bytes(p)
        ]


def chapters(path):
    with av.open(str(path)) as container:
        return [
            (c["metadata"]["title"], round(float(c["start"] * c["time_base"]), 2))
            for c in container.chapters()
        ]


def codecs(path, kind):
    with av.open(str(path)) as container:
        return [s.codec_context.codec.canonical_name for s in container.streams if s.type == kind]


def watch_processes(monkeypatch):
    """A list that gains every process started from now on."""
    started = []

    class Watched(subprocess.Popen):
        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Watched)
    return started
