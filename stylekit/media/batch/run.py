"""Running a batch: the next picture is read, and the last written, while this one is worked on."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest

from stylekit.errors import StylekitError
from stylekit.files import check_output
from stylekit.media.batch.plan import Job
from stylekit.media.pictures import (
    Picture,
    check_holds,
    check_picture,
    count_pixels,
    read_picture,
    read_stamp,
    write_picture,
)

MAX_OVERLAPPED_PIXELS = 32_000_000  # a larger picture has the memory to itself


class Status(StrEnum):
    WRITTEN = "written"
    ALREADY_DONE = "already done"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    job: Job
    status: Status
    error: str | None = None


@dataclass
class _Work:
    job: Job
    picture: Picture  # the source, then the result, which frees the source
    stamp: str


def run_batch(
    jobs: Sequence[Job],
    transform: Callable[[Picture], Picture],
    settings: str,
    *,
    force: bool,
    quality: int,
) -> Iterator[Outcome]:
    """An outcome for each job, in order. `settings` is all that decides what `transform` does.

    Reading starts with this call, so a model can be loaded before the first outcome is asked for.
    """
    return _Batch(jobs, transform, settings, force, quality).outcomes() if jobs else iter(())


@dataclass
class _Batch:
    jobs: Sequence[Job]
    transform: Callable[[Picture], Picture]
    settings: str
    force: bool
    quality: int

    def __post_init__(self) -> None:
        self.threads = ThreadPoolExecutor(2)
        self.reading = self.threads.submit(self.read, self.jobs[0])

    def outcomes(self) -> Iterator[Outcome]:
        writing: Future[Outcome] | None = None
        with self.threads:  # on Ctrl-C, this lets a write finish
            for job, following in zip_longest(self.jobs, self.jobs[1:]):
                work = self.reading.result()
                overlap = following and _is_small(job) and _is_small(following)
                if overlap:
                    self.reading = self.threads.submit(self.read, following)
                if isinstance(work, _Work):
                    work = self.apply(work)
                previous = writing.result() if writing else None
                writing = self.threads.submit(self.write, work)
                del work
                if previous:
                    yield previous
                if not overlap:
                    del self.reading  # it holds the picture
                    yield writing.result()
                    writing = None
                    if following:
                        self.reading = self.threads.submit(self.read, following)

    def read(self, job: Job) -> _Work | Outcome:
        try:
            check_picture(job.source)
            with job.source.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
            recipe = ascii((self.settings, self.quality, content))
            stamp = hashlib.sha256(recipe.encode()).hexdigest()[:32]
            found = read_stamp(job.target)
            if found == stamp:
                return Outcome(job, Status.ALREADY_DONE)
            if found and not self.force:
                raise StylekitError(
                    f"{job.target}: already exists, made with other settings or from another "
                    "picture; pass --force to replace it"
                )
            check_output(job.target, [job.source], force=self.force)
            picture = read_picture(job.source)
            check_holds(job.target, picture)  # now, not after the slow part
            return _Work(job, picture, stamp)
        except (StylekitError, MemoryError, OSError) as error:
            return _failure(job, error)

    def apply(self, work: _Work) -> _Work | Outcome:
        try:
            work.picture = self.transform(work.picture)
        except (StylekitError, MemoryError) as error:
            return _failure(work.job, error)
        return work

    def write(self, work: _Work | Outcome) -> Outcome:
        if isinstance(work, Outcome):
            return work
        try:
            write_picture(work.job.target, work.picture, quality=self.quality, stamp=work.stamp)
        except (StylekitError, MemoryError) as error:
            return _failure(work.job, error)
        return Outcome(work.job, Status.WRITTEN)


def _is_small(job: Job) -> bool:
    try:
        return count_pixels(job.source) <= MAX_OVERLAPPED_PIXELS
    except StylekitError:
        return True


def _failure(job: Job, error: Exception) -> Outcome:
    message = "there is not enough memory for it" if isinstance(error, MemoryError) else str(error)
    if not message.startswith((f"{job.source}:", f"{job.target}:")):
        message = f"{job.source}: {message}"
    return Outcome(job, Status.FAILED, message)
