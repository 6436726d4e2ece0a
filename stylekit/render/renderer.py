"""The stages that a still and a video frame both go through: reduce, measure, paint, finish."""

from collections.abc import Sequence

import torch
from torch import Tensor

from stylekit.devices import to_unit
from stylekit.errors import StylekitError
from stylekit.media.pictures.opening import MAX_PIXELS, TOO_LARGE
from stylekit.pixels import as_bytes
from stylekit.render.choices import Choice, Look
from stylekit.render.controls import apply_controls
from stylekit.render.engine import Engine
from stylekit.render.enlarging import Enlarging
from stylekit.render.grading import apply_field, fit_field
from stylekit.render.loading import load_mask, prepare_brushes
from stylekit.render.tiling import steps_for
from stylekit.resizing import Size, resize, scaled, with_area
from stylekit.sctnet.photo import PhotoBrush

PAINTING_AREA = 700_000  # Pixels that a frame is painted at, so that strokes scale with it.
GRADING_AREA = 320 * 320


class Renderer:
    """Frames are (B, H, W, 3), in main memory or on the device."""

    def __init__(self, choices: Sequence[Choice], look: Look, device: torch.device) -> None:
        self.look, self.device = look, device
        brushes = prepare_brushes(choices, look, device)
        self.engines = [Engine(brush, device, look.precision) for brush, _ in brushes]
        self.shares = [share for _, share in brushes]
        self.grades = look.photo and (isinstance(brushes[0][0], PhotoBrush) or not look.native)
        self.enlarge = Enlarging(device, look.precision)
        self.mask = None if look.mask is None else load_mask(look.mask)
        self.fitted_mask = torch.empty(0)

    def working_size(self, size: Size) -> Size:
        if self.grades:
            return min(size, with_area(size, GRADING_AREA))
        whole = size if self.look.native else with_area(size, PAINTING_AREA)
        width, height = scaled(whole, 1 / self.look.stroke_size)
        if width * height > MAX_PIXELS:
            raise StylekitError(f"at this stroke size, the painting {TOO_LARGE}")
        return width, height

    def reduce(self, frames: Tensor) -> Tensor:
        """Bytes at the size that the networks work at."""
        small = steps_for(frames).resize(frames, self.working_size(_size(frames)))
        if small.dtype == torch.uint8:
            return small
        return torch.from_numpy(as_bytes(small[0].numpy()))[None]

    def measure(self, small: Tensor, alpha: Tensor | None = None) -> list[Tensor]:
        return [engine.measure(small, alpha) for engine in self.engines]

    def paint(
        self, small: Tensor, statistics: Sequence[Tensor], offsets: Tensor | None = None
    ) -> Tensor:
        """The painting at the working size or, when grading, the field of colour maps."""
        brush = self.engines[0].brush
        if isinstance(brush, PhotoBrush):
            before = to_unit(small.to(self.device))
            return fit_field(before, brush(before, statistics[0], None))
        painted = self.engines[0].paint(small, statistics[0], offsets)
        for index in range(1, len(self.engines)):
            share = self.shares[index] / sum(self.shares[: index + 1])
            layer = self.engines[index].paint(small, statistics[index], offsets)
            painted = apply_controls(painted, layer, share, False, None)
        return fit_field(to_unit(small), to_unit(painted)) if self.grades else painted

    def finish(self, frames: Tensor, painted: Tensor) -> Tensor:
        """The result at the size and depth of `frames`. It may reuse `painted`."""
        full = apply_field(painted, frames) if self.grades else self.enlarge(painted, _size(frames))
        look = self.look
        return apply_controls(frames, full, look.strength, look.keep_color, self._mask_for(frames))

    def _mask_for(self, frames: Tensor) -> Tensor | None:
        if self.mask is None:
            return None
        if (self.fitted_mask.shape, self.fitted_mask.device) != (frames.shape[1:3], frames.device):
            self.fitted_mask = torch.tensor(resize(self.mask, _size(frames)), device=frames.device)
        return self.fitted_mask


def _size(frames: Tensor) -> Size:
    return frames.shape[2], frames.shape[1]
