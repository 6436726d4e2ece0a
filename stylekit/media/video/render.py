"""Repainting a clip: decode, paint, encode in segments, join."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Protocol

import numpy as np
from imageio_ffmpeg import get_ffmpeg_exe

from stylekit.errors import StylekitError
from stylekit.media.video.assemble import assemble
from stylekit.media.video.clip import Clip
from stylekit.media.video.decode import decode
from stylekit.media.video.encode import Job
from stylekit.media.video.formats import FOLDER, GIF, choose_codec, choose_container
from stylekit.media.video.options import VideoOptions
from stylekit.media.video.pipeline import SegmentWriter, read_ahead
from stylekit.media.video.target import check_target, publish
from stylekit.media.video.tracks import plan_tracks
from stylekit.media.video.workspace import Workspace, open_workspace

SEGMENT_SECONDS = 15.0  # of wall time: the most work that an interruption loses
_QUEUE_BYTES = 24 << 20  # for each of the two queues, unless one batch is larger


class FramePainter(Protocol):
    batch_size: int

    def __call__(self, frames: list[np.ndarray]) -> list[np.ndarray]:
        """Paint consecutive uint8 RGB frames. The results must not be changed afterwards."""

    def state(self) -> dict[str, np.ndarray]:
        """All that earlier frames have left behind."""

    def restore(self, state: dict[str, np.ndarray]) -> None: ...


def render_video(
    clip: Clip,
    target: Path,
    painter: FramePainter,
    options: VideoOptions,
    *,
    settings: str,
    on_progress: Callable[[int, int | None], None],
    on_notice: Callable[[str], None] = lambda notice: None,
    inputs: Sequence[Path] = (),
    force: bool = False,
) -> None:
    """Write `clip`, repainted, to `target`, going on from an interrupted call if there was one.

    `settings` stands for all that decides the look: only `force` drops work made with others.
    `on_progress` gets the frames done and the estimated total. `on_notice` hears, before any
    painting, what the target cannot hold. Both are called on this thread, like `painter`.
    """
    try:
        container = choose_container(target)
        check_target(target, clip, inputs, force=force)
        size = clip.fit(options.size)
        job = Job(clip, target, container, choose_codec(target, container, options, *size), *size)
        tracks = plan_tracks(clip, container, options, on_notice)
        if container is GIF and clip.frame_rate > 50:
            on_notice(f"{target}: a GIF of more than 50 frames a second plays slowly")

        place = target.resolve() if container is FOLDER else target.absolute()
        with open_workspace(place, _fingerprint(job, options, settings), force=force) as workspace:
            if not (workspace.segments and workspace.segments[-1].is_last):
                _paint(job, options, painter, workspace, on_progress)
            on_progress(workspace.frames_done, workspace.frames_done)
            draft = assemble(job, options, tracks, workspace)
            check_target(target, clip, inputs, force=force)  # hours may have passed
            publish(draft, place)
    except OSError as error:
        raise StylekitError(f"{target}: cannot be written: {error.strerror or error}") from error


def _paint(
    job: Job,
    options: VideoOptions,
    painter: FramePainter,
    workspace: Workspace,
    on_progress: Callable[[int, int | None], None],
) -> None:
    done, total = workspace.frames_done, _estimate_frames(job.clip, options)
    resume_at = None
    if workspace.segments:
        painter.restore(workspace.state)
        resume_at = workspace.segments[-1].end
    on_progress(done, total and max(total, done))
    shape = (job.height, job.width, 3)
    depth = max(2, painter.batch_size, min(8, _QUEUE_BYTES // math.prod(shape)))
    with (
        closing(read_ahead(decode(job.clip, options, resume_at), depth)) as frames,
        closing(SegmentWriter(job, workspace, depth)) as writer,
    ):
        deadline = None
        while batch := list(islice(frames, painter.batch_size)):
            if deadline is not None and time.monotonic() >= deadline:
                writer.end_segment({key: np.array(value) for key, value in painter.state().items()})
                deadline = None
            deadline = deadline or time.monotonic() + SEGMENT_SECONDS
            painted = painter([frame.pixels for frame in batch])
            for frame, pixels in zip(batch, painted, strict=True):
                if pixels.shape != shape or pixels.dtype != np.uint8:
                    raise ValueError(f"painted {pixels.shape} {pixels.dtype}, not {shape} uint8")
                writer.write(replace(frame, pixels=pixels))
            done += len(batch)
            on_progress(done, total and max(total, done))
        writer.finish()


def _estimate_frames(clip: Clip, options: VideoOptions) -> int | None:
    if not clip.duration or not clip.frame_count:
        return round(options.duration * clip.frame_rate) if options.duration else None
    seconds = min(clip.duration - options.start, options.duration or math.inf)
    return max(1, round(clip.frame_count * seconds / clip.duration))


def _fingerprint(job: Job, options: VideoOptions, settings: str) -> str:
    """Everything that must be unchanged for earlier segments to be used."""
    files = [*(job.clip.frame_files or [job.clip.path]), Path(get_ffmpeg_exe())]
    versions = [(p.resolve(), p.stat().st_size, p.stat().st_mtime_ns) for p in files if p.exists()]
    facts = (settings, options.span, options.size, job.clip.frame_rate, job.codec, versions)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
