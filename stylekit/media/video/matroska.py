"""Just enough Matroska to pipe raw RGB frames, each with its own time and duration."""

from fractions import Fraction

_UNKNOWN_SIZE = b"\x01" + b"\xff" * 7


def stream_header(width: int, height: int, frame_rate: Fraction) -> bytes:
    picture = _number("B0", width) + _number("BA", height) + _element("2EB524", b"RGB\x18")
    track = (
        _number("D7", 1)  # TrackNumber
        + _number("83", 1)  # TrackType: video
        + _element("86", b"V_UNCOMPRESSED")
        + _number("23E383", _nanoseconds(1 / frame_rate))  # DefaultDuration
        + _element("E0", picture)
    )
    return (
        _element("1A45DFA3", _element("4282", b"matroska"))
        + bytes.fromhex("18538067")  # Segment
        + _UNKNOWN_SIZE
        + _element("1549A966", _number("2AD7B1", 1))  # Info: times are in nanoseconds
        + _element("1654AE6B", _element("AE", track))  # Tracks
    )


def frame_header(start: Fraction, duration: Fraction, byte_count: int) -> bytes:
    """A cluster of one frame, up to its pixels."""
    block = _element("A1", b"\x81\0\0\0", byte_count)  # track 1, no time offset, no flags
    group = _element("A0", _number("9B", _nanoseconds(duration)) + block, byte_count)
    return _element("1F43B675", _number("E7", _nanoseconds(start)) + group, byte_count)


def _element(identifier: str, body: bytes, bytes_to_follow: int = 0) -> bytes:
    return bytes.fromhex(identifier) + b"\x01" + (len(body) + bytes_to_follow).to_bytes(7) + body


def _number(identifier: str, value: int) -> bytes:
    return _element(identifier, value.to_bytes(8))


def _nanoseconds(seconds: Fraction) -> int:
    return round(seconds * 10**9)
