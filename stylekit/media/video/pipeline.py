"""Threads that let decoding and encoding go on while the calling thread paints."""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from functools import partial

from stylekit.media.video.clip import Frame
from stylekit.media.video.encode import Job, SegmentEncoder
from stylekit.media.video.workspace import Segment, State, Workspace


def read_ahead(frames: Generator[Frame, None, None], depth: int) -> Generator[Frame, None, None]:
    """`frames`, with up to `depth` of them fetched in the background."""
    with closing(frames):
        # Reaching the first frame can take long, and only this thread can be interrupted.
        frame = next(frames, None)
        reader = ThreadPoolExecutor(1)

        def fetch() -> Future[Frame | None]:
            return reader.submit(next, frames, None)

        try:
            pending = deque(fetch() for _ in range(depth))
            while frame:
                yield frame
                frame = pending.popleft().result()
                pending.append(fetch())
        finally:
            reader.shutdown(cancel_futures=True)


class SegmentWriter:
    """Encodes in the background, at most `depth` frames behind. Its errors surface in any call."""

    def __init__(self, job: Job, workspace: Workspace, depth: int) -> None:
        self._job = job
        self._workspace = workspace
        self._depth = depth
        self._thread = ThreadPoolExecutor(1)
        self._pending: deque[Future[None]] = deque()
        self._failed = False
        self._encoder: SegmentEncoder | None = None
        self._path = workspace.new_path()
        self._frames = 0
        self._start = self._end = Fraction(0)

    def write(self, frame: Frame) -> None:
        self._submit(partial(self._write, frame))

    def end_segment(self, state: State) -> None:
        self._submit(partial(self._commit, state, is_last=False))

    def finish(self) -> None:
        self._submit(partial(self._commit, {}, is_last=True))
        while self._pending:
            self._pending.popleft().result()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if encoder := self._encoder:
            encoder.ffmpeg.kill()  # frees a blocked write
        self._thread.shutdown()
        if self._encoder:
            self._encoder.ffmpeg.close()

    def _submit(self, step: Callable[[], None]) -> None:
        def run() -> None:
            if not self._failed:  # nothing may be committed after a lost frame
                self._failed = True
                step()
                self._failed = False

        while self._pending and (self._pending[0].done() or len(self._pending) >= self._depth):
            self._pending.popleft().result()
        self._pending.append(self._thread.submit(run))

    def _write(self, frame: Frame) -> None:
        if self._encoder is None:
            self._encoder = SegmentEncoder(self._job, self._path, self._workspace.frames_done)
            self._frames, self._start = 0, frame.start
        self._encoder.write(frame)
        self._frames, self._end = self._frames + 1, frame.end

    def _commit(self, state: State, *, is_last: bool) -> None:
        assert self._encoder is not None, "a segment has at least one frame"
        self._encoder.finish()
        self._encoder.ffmpeg.close()
        segment = Segment(self._path.name, self._frames, self._start, self._end, is_last)
        self._workspace.commit(segment, state)
        self._encoder, self._path = None, self._workspace.new_path()
