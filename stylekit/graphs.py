"""Replaying a GPU computation as one CUDA graph, since small networks wait mostly on launches."""

from collections.abc import Callable

import torch
from torch import Tensor

WARM_UP_CALLS = 3


class Replayed:
    """Calls `function` on tensors of fixed shapes. The result is overwritten by the next call."""

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self.function = function
        self.calls = 0
        self.stream = torch.cuda.Stream()
        self.graph = torch.cuda.CUDAGraph()

    def __call__(self, *inputs: Tensor) -> Tensor:
        self.calls += 1
        if self.calls <= WARM_UP_CALLS:
            # Libraries choose kernels and allocate on first use, which a capture forbids.
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                result = self.function(*inputs)
            torch.cuda.current_stream().wait_stream(self.stream)
            return result
        if self.calls == WARM_UP_CALLS + 1:
            self.inputs = [tensor.clone() for tensor in inputs]
            with torch.cuda.graph(
                self.graph, stream=self.stream, capture_error_mode="thread_local"
            ):
                self.result = self.function(*self.inputs)
        for held, tensor in zip(self.inputs, inputs, strict=True):
            held.copy_(tensor, non_blocking=True)
        self.graph.replay()
        return self.result
