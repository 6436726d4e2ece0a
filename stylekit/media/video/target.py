"""Putting the result in place without harming the user's files."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from stylekit.errors import StylekitError
from stylekit.files import check_output
from stylekit.media.video.clip import Clip
from stylekit.media.video.formats import BY_EXTENSION, FOLDER, choose_container

_OWN_FILE = re.compile(r"\d{6,}\.png|\.DS_Store|Thumbs\.db")


def default_target(source: Path, label: str) -> Path:
    """Beside the source, in its container if that can be written, and else as MP4."""
    if source.is_dir():
        folder = source.resolve()
        return folder.with_name(f"{folder.name}-{label}.mp4")
    suffix = source.suffix if source.suffix.lower() in BY_EXTENSION else ".mp4"
    return source.with_name(f"{source.stem}-{label}{suffix}")


def check_target(target: Path, clip: Clip, inputs: Sequence[Path], *, force: bool) -> None:
    """`inputs` are the files, beside the clip's, that must survive."""
    inputs = [clip.path, *clip.frame_files, *inputs]
    if choose_container(target) is not FOLDER:
        return check_output(target, inputs, force=force)
    if not os.path.lexists(target):
        return
    if not target.is_dir():
        raise StylekitError(f"{target}: is a file; name a folder, or add an extension such as .mp4")
    folder = target.resolve()
    if target.samefile(clip.path):
        raise StylekitError(f"{target}: is an input, and inputs are never overwritten")
    if any(folder in (path.resolve().parent, path.parent.resolve()) for path in inputs):
        raise StylekitError(f"{target}: holds an input; name a new folder for the frames")
    entries = list(target.iterdir())
    if not all(_OWN_FILE.fullmatch(path.name) and path.is_file() for path in entries):
        raise StylekitError(f"{target}: holds other files; name a new folder for the frames")
    if target.samefile(Path.cwd()) or os.path.ismount(folder):  # the result is swapped in whole
        raise StylekitError(f"{target}: cannot be replaced; name a new folder inside it")
    if not force and any(path.suffix == ".png" for path in entries):
        raise StylekitError(f"{target}: already holds frames; pass --force to replace them")


def publish(draft: Path, target: Path) -> None:
    if draft.is_dir() and target.is_dir():
        target.rename(draft.with_name("replaced"))  # removed with the work folder
    draft.replace(target)
