#!/usr/bin/env bash
# The CUDA tests, then the network figures. Neither needs ffmpeg.
set -euo pipefail
cd "$(dirname "$0")/.."
python -m pytest -q tests/render/test_cuda.py
python -m benchmarks.speed --device cuda stills frames training
