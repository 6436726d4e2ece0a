"""Choosing a device and a number format, and moving pictures onto it."""

from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from stylekit.errors import StylekitError


def choose_device(name: str = "auto") -> torch.device:
    """The named device, or for "auto" the best at hand: CUDA, Apple MPS, then the CPU."""
    if name == "auto":
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        if name.partition(":")[0] not in ("cpu", "cuda", "mps"):
            raise RuntimeError(name)
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise StylekitError(
            f"device {name!r} is not available here; use auto, cpu, cuda, cuda:N or mps"
        ) from error


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    # The cast cache would hold stale weights inside a CUDA graph.
    kind = "cuda" if device.type == "cuda" else "cpu"
    return torch.autocast(kind, torch.bfloat16, has_fast_bfloat16(device), cache_enabled=False)


def full_precision(tensor: Tensor) -> torch.autocast:
    return torch.autocast("cuda" if tensor.is_cuda else "cpu", enabled=False)


def to_unit(pixels: Tensor) -> Tensor:
    """Bytes (B, H, W, C) as floats in 0..1, (B, C, H, W) with the channels last in memory."""
    return pixels.permute(0, 3, 1, 2).float().div_(255)


def from_array(pixels: np.ndarray[Any, Any], device: torch.device | None = None) -> Tensor:
    """One picture of bytes (H, W, C) as a batch of one in 0..1."""
    return to_unit(torch.tensor(np.ascontiguousarray(pixels), device=device)[None])


def to_bytes(pictures: Tensor) -> Tensor:
    """The inverse of `to_unit`."""
    return (pictures.float() * 255).round_().clamp_(0, 255).to(torch.uint8).permute(0, 2, 3, 1)
