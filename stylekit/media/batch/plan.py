"""Deciding which file each input becomes."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from stylekit.errors import StylekitError
from stylekit.files import check_output
from stylekit.media.pictures import find_pictures, output_format, read_stamp
from stylekit.media.pictures.formats import BY_EXTENSION, sniff

# With a hash and an extension, these fit the 255 bytes that disks allow a name.
MAX_STEM_BYTES = 170
MAX_LABEL_BYTES = 64


@dataclass(frozen=True)
class Job:
    source: Path
    target: Path


def plan_batch(
    inputs: Sequence[Path], output: Path | str | None, label: str, protected: Sequence[Path]
) -> list[Job]:
    """A job for each picture. Pass `output` as text: a `Path` forgets a final slash."""
    if output is not None and _names_one_file(output, inputs):
        output_format(Path(output))
        check_output(Path(output), [*inputs, *protected], force=True)
        return [Job(inputs[0], Path(output))]
    folder = None if output is None else Path(output)
    if folder and os.path.lexists(folder) and not folder.is_dir():
        raise StylekitError(f"{folder}: is a file; name a folder for the results")

    by_source: dict[Path, Job] = {}
    for source, place in _sources(inputs, folder):
        by_source.setdefault(_absolute(source), Job(source, place / _result_name(source, label)))
    jobs = list(by_source.values())
    if not jobs:
        raise StylekitError(f"{', '.join(map(str, inputs))}: holds no pictures to stylize")

    # Run again, `stylize *.jpg` names the results of its first run as well.
    results = {path for path in inputs if read_stamp(path) is not None}
    originals = _separate([job for job in jobs if job.source not in results], protected)
    own = {_absolute(job.target) for job in originals}
    return _separate([job for job in jobs if _absolute(job.source) not in own], protected)


def _names_one_file(output: Path | str, inputs: Sequence[Path]) -> bool:
    is_folder = str(output).endswith(("/", os.sep)) or _is_folder(output) or not Path(output).suffix
    return len(inputs) == 1 and not _is_folder(inputs[0]) and not is_folder


def _is_folder(path: Path | str) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - `Path.is_dir` raises where access is denied


def _sources(inputs: Sequence[Path], folder: Path | None) -> Iterator[tuple[Path, Path]]:
    """Each picture, with the folder that its result goes to."""
    for path in inputs:
        if not _is_folder(path):
            yield path, folder or path.parent
            continue
        for source in find_pictures(path):
            if read_stamp(source) is None:
                yield source, (folder or path) / source.parent.relative_to(path)


def _result_name(source: Path, label: str) -> str:
    named = BY_EXTENSION.get(source.suffix.lower())
    actual = sniff(source) or named or BY_EXTENSION[".png"]
    stem = _shorten(source.stem if named else source.name, MAX_STEM_BYTES)
    label = _shorten(re.sub(r'[\\/:*?"<>|]', "_", label), MAX_LABEL_BYTES)
    return f"{stem}-{label}{source.suffix if actual is named else actual.extensions[0]}"


def _shorten(text: str, size: int) -> str:
    while len(os.fsencode(text)) > size:
        text = text[:-1]
    return text


def _separate(jobs: list[Job], protected: Sequence[Path]) -> list[Job]:
    """Rename contested targets after their own source, so that order and company do not matter."""
    kept = [*protected, *(job.source for job in jobs)]
    claims = Counter(_disk_key(job.target) for job in jobs)
    claims.update(_disk_key(name) for path in kept for name in (path, Path(os.path.realpath(path))))
    separate = []
    for job in jobs:
        target = job.target
        if claims[_disk_key(target)] > 1:
            digest = os.fsencode(_absolute(job.source))
            while claims[_disk_key(target)]:
                digest = hashlib.sha256(digest).digest()
                target = job.target.with_stem(f"{job.target.stem}-{digest.hex()[:6]}")
            claims[_disk_key(target)] += 1
        separate.append(Job(job.source, target))
    return separate


def _absolute(path: Path) -> Path:
    """One spelling for a folder's entry. A link to a file stays an entry of its own."""
    return Path(os.path.realpath(path.parent), path.name)


def _disk_key(path: Path) -> str:
    """Equal for names that macOS or Windows take for one file."""
    return unicodedata.normalize("NFD", str(_absolute(path))).casefold()
