"""Painting consecutive frames steadily."""

import copy
import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from stylekit.errors import StylekitError
from stylekit.render.loading import as_pixels
from stylekit.render.streams import Conveyor
from stylekit.render.stylizer import Stylizer, as_tensor
from stylekit.render.tiling import steps_for
from stylekit.render.tracking import FLOW, NEW_SHOT, OFFSETS, TRUST, Tracker
from stylekit.resizing import Size, resize, size_of, within

MOST_CARRIED = 0.7  # Of the last painting, where the flow is trusted.
MOST_HELD = 0.95  # Of the last frame's statistics.
BATCH_PIXELS = 4 * 1920 * 1080
BATCHES_IN_FLIGHT = 6


class VideoStylizer:
    """Call it with a clip's RGB uint8 frames, in order, any number at a time.

    `size` is the frames' width and height, if known: `batch_size` then says how many to pass.
    """

    def __init__(
        self, stylizer: Stylizer, steadiness: float = 1.0, size: Size = (1920, 1080)
    ) -> None:
        if not 0 <= steadiness <= 1:
            raise StylekitError(f"steadiness must be from 0 to 1, not {steadiness:g}")
        # A copy, so that the mask a CUDA graph reads outlives other uses of the stylizer.
        self.renderer, self.steadiness = copy.copy(stylizer.renderer), steadiness
        self.tracker = Tracker()
        self.past: dict[str, Tensor] = {}  # Changed in place, so that a CUDA graph keeps up.
        self.shape: tuple[int, ...] = ()
        device = self.renderer.device
        largest = max(math.prod(size), math.prod(self.renderer.working_size(size)))
        on_cuda = device.type == "cuda"
        batch = min(8, max(1, BATCH_PIXELS // largest))
        self.together = batch if on_cuda else 1
        self.conveyor = Conveyor(self._paint, device, batch) if on_cuda else None
        self.batch_size = batch * (BATCHES_IN_FLIGHT if on_cuda else 1)

    @torch.no_grad()
    def __call__(self, frames: Iterable[np.ndarray]) -> list[np.ndarray]:
        if isinstance(frames, np.ndarray) and frames.ndim != 4:
            raise StylekitError("pass a list of frames, even if it holds only one")
        frames = list(frames)
        groups = (frames[at : at + self.together] for at in range(0, len(frames), self.together))
        with ThreadPoolExecutor(1) as tracking:  # It runs ahead of the painting.
            batches = tracking.map(self._prepare, groups)
            if self.conveyor:
                results = self.conveyor(batches)
            else:
                # Frames stay in main memory, as stills do: MPS lacks some of the steps on them.
                results = [self._paint(*(as_tensor(one)[None] for (one,) in b)) for b in batches]
        return [np.ascontiguousarray(frame) for result in results for frame in result.numpy()]

    def state(self) -> dict[str, np.ndarray]:
        """All that earlier frames have left behind."""
        past = {f"past_{name}": value.cpu().numpy().copy() for name, value in self.past.items()}
        return past | self.tracker.state

    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Go on from `state`, before any frame is painted."""
        for name, value in state.items():
            if name.startswith("past_"):
                self.past[name[5:]] = torch.tensor(value)
            else:
                self.tracker.state[name] = value

    def _prepare(self, frames: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
        frames = [as_pixels(frame) for frame in frames]
        self.shape = self.shape or (*frames[0].shape[:2], 3)
        if any(frame.shape != self.shape or frame.dtype != np.uint8 for frame in frames):
            raise StylekitError("a clip's frames must all be RGB, uint8 and of one size")
        size = within(size_of(frames[0]), self.renderer.look.size)
        frames = [resize(frame, size) for frame in frames]
        if not self.steadiness:
            return [frames]
        working = self.renderer.working_size(size)
        return [frames, [self.tracker.follow(frame, working) for frame in frames]]

    def _paint(self, frames: Tensor, motion: Tensor | None = None) -> Tensor:
        renderer = self.renderer
        small = renderer.reduce(frames)
        statistics = renderer.measure(small)
        if motion is None:
            return renderer.finish(frames, renderer.paint(small, statistics))
        held = (1 - motion[:, 0, 0, NEW_SHOT]) * MOST_HELD * self.steadiness**0.25
        for index, measured in enumerate(statistics):
            past = self._past(f"statistics{index}", measured[0])
            for now, share in zip(measured, held.to(past.device), strict=True):
                past.copy_(now.lerp_(past, share))
        painted = renderer.paint(small, statistics, motion[..., OFFSETS])
        if not renderer.look.photo:  # A photograph has no strokes to hold, and must stay sharp.
            past = self._past("painting", painted[:1])
            for now, field in zip(painted.split(1), motion.split(1), strict=True):
                share = field[..., TRUST] * (MOST_CARRIED * self.steadiness)
                past.copy_(steps_for(now).carry_over(now, past, field[..., FLOW], share))
                now.copy_(past)
        return renderer.finish(frames, painted)

    def _past(self, name: str, first: Tensor) -> Tensor:
        self.past[name] = self.past[name].to(first.device) if name in self.past else first.clone()
        return self.past[name]
