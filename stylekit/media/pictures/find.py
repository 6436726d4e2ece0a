"""Finding the pictures in a folder."""

import os
from pathlib import Path

from stylekit.errors import StylekitError
from stylekit.media.pictures.formats import BY_EXTENSION, RAW_EXTENSIONS, sniff


def find_pictures(folder: Path) -> list[Path]:
    """Every picture under `folder`, sorted. Hidden names and links to folders are left out."""
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        raise StylekitError(f"{folder}: cannot be listed: {error.strerror}") from error
    found = []
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "@eaDir":  # a Synology's thumbnails
            continue
        path = folder / entry.name
        if entry.is_dir(follow_symlinks=False):
            found += find_pictures(path)
        elif not entry.is_dir() and _is_picture(path):
            found.append(path)
    return found


def _is_picture(path: Path) -> bool:
    extension = path.suffix.lower()
    if extension in BY_EXTENSION:
        return True  # unopened: that is quick, and a damaged one gets reported when it is read
    if extension == ".thm" or RAW_EXTENSIONS.fullmatch(extension):  # .thm: a clip's thumbnail
        return False
    return sniff(path) is not None
