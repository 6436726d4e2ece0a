"""Writing files so that a reader never meets half of one."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from stylekit.errors import StylekitError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to. It becomes `path` only if the block succeeds."""
    draft = path.with_name(f".stylekit-{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StylekitError(f"{path}: cannot be written: {error.strerror or error}") from error


def check_output(path: Path, inputs: Iterable[Path], *, force: bool) -> None:
    """Refuse an output that is an input, a folder, or an existing file without `force`."""
    if not os.path.lexists(path):
        return
    if path.is_dir():
        raise StylekitError(f"{path}: is a folder; name a file to write")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise StylekitError(f"{path}: is an input, and inputs are never overwritten")
    if not force:
        raise StylekitError(f"{path}: already exists; pass --force to replace it")
