"""The hidden folder beside the target that lets a render go on after an interruption."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock, Timeout

from stylekit.errors import StylekitError
from stylekit.media.video.encode import FRAMES_FOLDER

State = dict[str, np.ndarray]
_LOCK = "lock"
_CHECKPOINT = "checkpoint.npz"


@dataclass(frozen=True)
class Segment:
    name: str
    frames: int
    start: Fraction  # in the source's time
    end: Fraction
    is_last: bool


class Workspace:
    """One file lists the finished segments and holds the painter's state, so the two agree."""

    def __init__(self, folder: Path, fingerprint: str, refusal: str | None) -> None:
        """Work made with other settings raises `refusal`, or without one is dropped."""
        self.folder = folder
        self.segments: list[Segment] = []
        self.state: State = {}
        self._fingerprint = fingerprint
        self._sizes: dict[str, int] = {}
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
            self._load(refusal)
        kept = {_CHECKPOINT, FRAMES_FOLDER, *self._sizes} if self.segments else set()
        _clear(folder, kept)
        (folder / FRAMES_FOLDER).mkdir(exist_ok=True)

    @property
    def frames_done(self) -> int:
        return sum(segment.frames for segment in self.segments)

    def new_path(self) -> Path:
        """A fresh name, since the encoder of a killed run may still be closing its own file."""
        return self.folder / f"{secrets.token_hex(8)}.part"

    def commit(self, segment: Segment, state: State) -> None:
        path = self.folder / segment.name
        if path.exists():  # numbered frames have no segment file
            self._sizes[segment.name] = flush_to_disk(path)
        segments = [*self.segments, segment]
        rows = [(s.name, s.frames, str(s.start), str(s.end), s.is_last) for s in segments]
        ledger = json.dumps([self._fingerprint, rows, self._sizes, list(state)])
        draft = self.new_path()
        with draft.open("wb") as file:
            np.savez(file, *state.values(), ledger=ledger.encode(), allow_pickle=False)
        flush_to_disk(draft)
        draft.replace(self.folder / _CHECKPOINT)
        self.segments = segments

    def _load(self, refusal: str | None) -> None:
        with (self.folder / _CHECKPOINT).open("rb") as file, np.load(file) as arrays:
            fingerprint, rows, sizes, keys = json.loads(arrays["ledger"].item())
            state = {key: arrays[f"arr_{index}"] for index, key in enumerate(keys)}
        segments = [Segment(n, f, Fraction(s), Fraction(e), last) for n, f, s, e, last in rows]
        if sizes:
            intact = all((self.folder / name).stat().st_size == sizes[name] for name in sizes)
        else:
            numbers = range(1, sum(segment.frames for segment in segments) + 1)
            intact = all((self.folder / FRAMES_FOLDER / f"{n:06}.png").exists() for n in numbers)
        if intact and fingerprint != self._fingerprint and refusal:
            raise StylekitError(refusal)
        if intact and fingerprint == self._fingerprint:
            self.segments, self.state, self._sizes = segments, state, sizes


@contextmanager
def open_workspace(target: Path, fingerprint: str, *, force: bool) -> Iterator[Workspace]:
    """Hold the target's work folder. It is kept only when a failure leaves work to resume."""
    # Hashed, because the target's name may be as long as a name can be.
    folder = target.with_name(
        f".stylekit-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}"
    )
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise StylekitError(f"{target}: is being written by another run") from None
    workspace = None
    resumable = False
    try:
        refusal = (
            f"{target}: has an unfinished render with other settings; finish it, choose another "
            "-o, or pass --force to discard it"
        )
        workspace = Workspace(folder, fingerprint, None if force else refusal)
        yield workspace
    except BaseException:
        resumable = workspace is None or bool(workspace.segments)
        raise
    finally:
        if not resumable:
            _clear(folder, set())
        lock.release()
        if not resumable:
            with suppress(OSError):  # another run has moved in
                (folder / _LOCK).unlink(missing_ok=True)
                folder.rmdir()


def flush_to_disk(path: Path) -> int:
    """Make the file survive a power cut, and return its size."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    return path.stat().st_size


def _clear(folder: Path, kept: set[str]) -> None:
    for path in folder.iterdir():
        if path.name == _LOCK or path.name in kept:
            continue
        with suppress(OSError):  # Windows keeps a file that an orphaned encoder has open
            shutil.rmtree(path) if path.is_dir() else path.unlink()
