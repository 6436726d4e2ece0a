"""The one training loop: progress, previews, checkpoints, resuming and the divergence check."""

import hashlib
import itertools
import math
import os
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.distributed as distributed

from stylekit.errors import StylekitError
from stylekit.graphs import Replayed
from stylekit.modelfile import save_model
from stylekit.training.checkpoint import Position, resume, save_checkpoint
from stylekit.training.data import Batch, Batches
from stylekit.training.lesson import Lesson

CHECKPOINT_SECONDS = 20.0
DIVERGED = 10.0  # A loss that stays at this many times its first is no longer learning.


@dataclass(frozen=True)
class Run:
    """A run ends after `steps` or `minutes`, whichever comes first."""

    output: Path
    steps: int | None
    minutes: float | None = None
    seed: int = 0
    restart: bool = False  # Discard another run's checkpoint instead of refusing.

    @property
    def checkpoint(self) -> Path:
        return self.output.with_name(f"{self.output.name}.checkpoint")

    def progress(self, position: Position) -> float:
        by_steps = position.step / self.steps if self.steps else 0.0
        by_time = position.seconds / (60 * self.minutes) if self.minutes else 0.0
        if self.steps:
            # The head start keeps the clock out of a run that is on time, so a seed repeats.
            by_time = (by_time - 0.15) / 0.85
        return max(by_steps, by_time)


class Report(NamedTuple):
    step: int
    progress: float
    loss: float
    skipped: frozenset[str]
    saved: bool
    preview: np.ndarray | None


def train(
    lesson: Lesson,
    run: Run,
    on_report: Callable[[Report], None] = lambda report: None,
    stop_wanted: Callable[[], bool] = lambda: False,
) -> bool:
    """Train, or go on from the checkpoint. False if stopped early, with a checkpoint saved."""
    device = next(lesson.model.parameters()).device
    rank = distributed.get_rank() if distributed.is_initialized() else 0
    identity = _identity(lesson, run)
    position = _starting_position(lesson, run, identity)
    learn = lesson.step
    if device.type == "cuda":
        torch.backends.cudnn.benchmark = True
        learn = learn if distributed.is_initialized() else Replayed(learn)
    generator = torch.default_generator
    if device.type == "cuda":
        generator = torch.cuda.default_generators[device.index]
    look_every = 5 if device.type == "cpu" else 50
    losses: list[torch.Tensor] = []
    first_loss, skipped = math.inf, frozenset[str]()
    began, saved = time.monotonic() - position.seconds, -math.inf

    for batch in _batches(lesson, run.seed, rank, position.step, device):
        if batch.failure:
            raise StylekitError(batch.failure)
        skipped |= frozenset(batch.skipped)
        generator.manual_seed(hash((run.seed, rank, position.step)) % 2**63)
        _set_rates(lesson, lesson.pace(position.step, run.progress(position)))
        lesson.before_step(position.step)
        tensors = [tensor.to(device, non_blocking=True) for tensor in batch.tensors]
        losses.append(learn(*tensors).clone())  # A CUDA graph reuses its result.
        position = position._replace(step=position.step + 1)
        if position.step % look_every and position.step not in (1, run.steps):
            continue

        loss, seconds, stop = _agree(_median(losses), time.monotonic() - began, stop_wanted())
        position, losses = position._replace(seconds=seconds), []
        first_loss = loss if math.isinf(first_loss) else first_loss
        if not math.isfinite(loss) or loss > DIVERGED * max(first_loss, 1.0):
            run.checkpoint.unlink(missing_ok=True)  # Resuming would only diverge again.
            raise StylekitError(
                f"training diverged at step {position.step} (loss {loss:.3g}), so {run.output} was "
                "not written; try a lower --learning-rate or another --seed"
            )
        progress, preview = min(1.0, run.progress(position)), None
        if rank == 0:
            due = stop or progress == 1 or time.monotonic() - saved > CHECKPOINT_SECONDS
            if due:
                save_checkpoint(run.checkpoint, lesson, identity, position)
                preview, saved = lesson.preview(), time.monotonic()
            on_report(Report(position.step, progress, loss, skipped, due, preview))
        if progress == 1:
            break
        if stop:
            return False

    if rank == 0:
        record = asdict(lesson.recipe) | {"steps": position.step, "seed": run.seed}
        save_model(run.output, lesson.model, record)
        run.checkpoint.unlink()
    return True


def _identity(lesson: Lesson, run: Run) -> str:
    """Tells this run from any with other settings or data."""
    data = [(each.name, len(each.readers)) for crops in lesson.crops for each in crops.sources]
    digest = hashlib.sha256(repr((lesson.recipe, run.steps, run.minutes, run.seed, data)).encode())
    digest.update(lesson.subject)
    return digest.hexdigest()


def _starting_position(lesson: Lesson, run: Run, identity: str) -> Position:
    if not run.checkpoint.exists():
        return Position()
    position = resume(run.checkpoint, lesson, identity)
    if position is None and not run.restart:
        raise StylekitError(
            f"{run.checkpoint}: an unfinished run with other settings; repeat its command to "
            "finish it, or pass --force to discard it"
        )
    return position or Position()


def _batches(
    lesson: Lesson, seed: int, rank: int, first: int, device: torch.device
) -> Iterator[Batch]:
    # On a CPU the cores are better spent on the networks.
    workers = 0 if device.type == "cpu" else min(12, (os.cpu_count() or 2) - 1)
    if workers:
        cv2.setNumThreads(0)  # OpenCV's thread pool does not survive a fork.
    loader = torch.utils.data.DataLoader(
        Batches(lesson.crops, seed, rank),
        batch_size=None,
        sampler=itertools.count(first),
        num_workers=workers,
        pin_memory=device.type == "cuda",
        worker_init_fn=_prepare_worker,
    )
    return iter(loader)


def _prepare_worker(_: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process decides when to stop.


def _set_rates(lesson: Lesson, share: float) -> None:
    for optimiser in lesson.optimisers:
        for group in optimiser.param_groups:
            if "full_rate" in group:
                group["lr"].fill_(group["full_rate"] * share)


def _median(losses: list[torch.Tensor]) -> torch.Tensor:
    """Not the mean: one odd picture can cost a hundred times the usual, and does no harm."""
    values = torch.stack(losses)
    return values.median().where(values.isfinite().all(), math.nan)


def _agree(loss: torch.Tensor, seconds: float, stop: bool) -> tuple[float, float, bool]:
    """Every process must take the same decisions, or the others would wait for it for ever."""
    if not distributed.is_initialized():
        return float(loss), seconds, stop
    shared = torch.stack([loss, loss.new_tensor(seconds), loss.new_tensor(float(stop))])
    distributed.all_reduce(shared)
    mean_loss, mean_seconds, any_stop = (shared / distributed.get_world_size()).tolist()
    return mean_loss, mean_seconds, any_stop > 0
