"""Feeding a CUDA device so that uploads, painting and downloads overlap."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from stylekit.graphs import Replayed
from stylekit.render.stylizer import as_tensor


class Conveyor:
    """Runs `function` on batches. Those of `count` frames are replayed as one CUDA graph."""

    def __init__(self, function: Callable[..., Tensor], device: torch.device, count: int) -> None:
        self.function, self.device, self.count = function, device, count
        with torch.cuda.device(device):
            self.replay = Replayed(function)
            self.uploads, self.downloads = torch.cuda.Stream(), torch.cuda.Stream()

    def __call__(self, batches: Iterable[Sequence[Sequence[np.ndarray]]]) -> list[Tensor]:
        """Each batch holds, for each argument, the arrays to stack. Results are in main memory."""
        with torch.cuda.device(self.device):
            results = [self._send(batch) for batch in batches]
            self.downloads.synchronize()
        return results

    def _send(self, batch: Sequence[Sequence[np.ndarray]]) -> Tensor:
        painting = torch.cuda.current_stream()
        with torch.cuda.stream(self.uploads):
            inputs = [_pinned(arrays).to(self.device, non_blocking=True) for arrays in batch]
        painting.wait_stream(self.uploads)
        for tensor in inputs:
            tensor.record_stream(painting)
        run = self.replay if len(inputs[0]) == self.count else self.function
        result = run(*inputs).clone(
            memory_format=torch.contiguous_format
        )  # A graph reuses its own.
        self.downloads.wait_stream(painting)
        result.record_stream(self.downloads)
        with torch.cuda.stream(self.downloads):
            return result.to("cpu", non_blocking=True)


def _pinned(arrays: Sequence[np.ndarray]) -> Tensor:
    tensors = [as_tensor(array) for array in arrays]
    stack = torch.empty(len(tensors), *tensors[0].shape, dtype=tensors[0].dtype, pin_memory=True)
    for slot, tensor in zip(stack, tensors, strict=True):
        slot.copy_(tensor)
    return stack
