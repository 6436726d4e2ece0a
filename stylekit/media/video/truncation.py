"""Noticing a file that is cut short, before any work. ffmpeg often reads up to a cut silently."""

from pathlib import Path
from typing import BinaryIO

from stylekit.errors import StylekitError
from stylekit.media.pictures.opening import open_picture


def check_whole(path: Path, demuxer: str) -> None:
    size = path.stat().st_size
    with path.open("rb") as file:
        if demuxer == "gif":
            file.seek(size - 2)
            if file.read() != b"\0;":  # some whole files lack the trailer too
                _decode_last_frame(path)
        elif demuxer == "mpegts":
            if all(size % packet for packet in (188, 192, 204)):
                raise StylekitError(f"{path}: is cut short in the middle of a packet")
        elif demuxer in _STATED_SIZE and (stated := _STATED_SIZE[demuxer](file)) > size:
            raise StylekitError(f"{path}: is cut short: it has {size:,} of {stated:,} bytes")


def _decode_last_frame(path: Path) -> None:
    with open_picture(path) as image:
        image.seek(getattr(image, "n_frames", 1) - 1)
        image.load()


def _mp4_size(file: BinaryIO) -> int:
    """The end of the last box of media. Phones append other things after it."""
    position = end = 0
    while len(head := file.read(16)) == 16 and head[4:8].replace(b" ", b"").isalnum():
        length = int.from_bytes(head[:4])
        if length == 1:
            length = int.from_bytes(head[8:])
        if not 8 <= length < 2**43:  # zero means "to the end of the file"
            break
        position += length
        if head[4:8] in (b"mdat", b"moof"):
            end = position
        file.seek(position)
    return end


def _avi_size(file: BinaryIO) -> int:
    end = 0
    while (head := file.read(8)).startswith(b"RIFF") and head[4:] != b"\xff" * 4:
        end += 8 + int.from_bytes(head[4:], "little")
        file.seek(end)
    return end


def _matroska_size(file: BinaryIO) -> int:
    head = file.read(128)
    segment = head.find(b"\x18\x53\x80\x67\x01")  # with an eight-byte length, as muxers write it
    length = head[segment + 5 : segment + 12]
    return 0 if segment < 0 or length == b"\xff" * 7 else segment + 12 + int.from_bytes(length)


_STATED_SIZE = {"mov": _mp4_size, "avi": _avi_size, "matroska": _matroska_size}
