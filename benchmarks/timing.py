"""Clocks and gauges for the speed benchmark."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache

import torch

from benchmarks.johnson import johnson_net
from stylekit.layers import Layer
from stylekit.painter import Painter
from stylekit.resizing import Size

# A child's peak memory starts from its parent's, so a small process has to do the starting.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The median of warm calls that together take about `budget` seconds."""
    work()
    times: list[float] = []
    while sum(times) < budget:
        began = time.perf_counter()
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def process(*arguments: object, repeats: int = 1) -> tuple[float, float]:
    """The median seconds and the peak MiB of a fresh Python process."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    runs = [subprocess.check_output(command).split() for _ in range(repeats)]
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return statistics.median(float(run[0]) for run in runs), max(int(r[1]) for r in runs) / unit


@cache
def baseline(size: Size, device: str) -> float:
    network, picture = johnson_net().to(device), torch.rand(1, 3, size[1], size[0], device=device)
    with torch.inference_mode():
        return seconds(lambda: network(picture))


@cache
def peak_rate(device: str) -> float:
    """Multiply-adds a second of a large matrix product: fp32 on a CPU, fp16 on a GPU."""
    side, dtype = (1536, torch.float32) if device == "cpu" else (8192, torch.float16)
    matrix = torch.rand(side, side, device=device, dtype=dtype)
    return side**3 / seconds(lambda: matrix @ matrix)


def multiply_adds(painter: Painter) -> float:
    """For each pixel of the picture."""
    layers = [(painter[name], level) for name, (_, level) in painter.layout.items()]
    return sum(m.weight.numel() / 4 ** (level + 1) for m, level in layers if isinstance(m, Layer))


def hardware(device: str) -> str:
    if device == "cuda":
        return torch.cuda.get_device_name()
    vectors = torch.backends.cpu.get_cpu_capability()
    return f"{device}, {os.cpu_count()} cores, {vectors}"
