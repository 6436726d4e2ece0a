"""Which containers there are, and what goes into each."""

from dataclasses import dataclass, replace
from pathlib import Path

from stylekit.errors import StylekitError
from stylekit.media.video.ffmpeg import succeeds
from stylekit.media.video.options import VideoOptions


@dataclass(frozen=True)
class Codec:
    arguments: str
    pixel_format: str = "yuv420p"
    crf: int | None = None
    max_crf: int = 51
    needs_even_size: bool = False


# No B-frames: then segments join with exact times at any frame rate. H.264 gives up CABAC too,
# which on brush strokes costs a quarter of the encoder's time to save 8% of the file.
CODECS = {
    "h264": Codec("libx264 -preset superfast -bf 0 -coder cavlc", crf=20, needs_even_size=True),
    "h265": Codec(
        "libx265 -preset superfast -x265-params bframes=0:open-gop=0:log-level=error -tag:v hvc1",
        crf=22,
        needs_even_size=True,
    ),
    "vp9": Codec("libvpx-vp9 -deadline realtime -cpu-used 6 -row-mt 1 -b:v 0", crf=30, max_crf=63),
    "av1": Codec("libaom-av1 -usage realtime -cpu-used 8 -row-mt 1 -b:v 0", crf=30, max_crf=63),
    "prores": Codec("prores_ks -profile:v hq -vendor apl0", "yuv422p10le"),
    "gif": Codec("libx264rgb -preset ultrafast -qp 0", "rgb24"),  # lossless until the palette
    "png": Codec("png -compression_level 1 -pred up", "rgb24"),
}
_ALIASES = {"avc": "h264", "x264": "h264", "hevc": "h265", "x265": "h265"}
_HARDWARE_H264 = (
    "h264_nvenc -preset p4 -rc vbr -cq 22 -b:v 0 -bf 0",
    "h264_videotoolbox -q:v 65 -bf 0",
)


@dataclass(frozen=True)
class Container:
    name: str
    muxer: str
    codecs: tuple[str, ...]  # the first is the default
    copied_audio: tuple[str, ...] = ()
    audio_encoder: str | None = None
    copied_subtitles: tuple[str, ...] = ()
    subtitle_encoder: str | None = None


_PCM = ("pcm_u8", "pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be", "pcm_s32le", "pcm_f32le")
_COMMON_AUDIO = ("aac", "mp3", "ac3", "eac3", "alac")
MP4 = Container(
    "MP4",
    "mp4",
    ("h264", "h265", "vp9", "av1"),
    (*_COMMON_AUDIO, "opus", "flac"),
    "aac",
    ("mov_text",),
    "mov_text",
)
MOV = Container(
    "MOV",
    "mov",
    ("prores", "h264", "h265"),
    (*_COMMON_AUDIO, *_PCM),
    "pcm_s24le",
    ("mov_text",),
    "mov_text",
)
MKV = Container(
    "MKV",
    "matroska",
    ("h264", "h265", "vp9", "av1", "prores"),
    (*_COMMON_AUDIO, *_PCM, "opus", "flac", "vorbis", "mp2", "dts", "truehd", "wavpack"),
    "flac",
    ("subrip", "ass", "webvtt", "dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle"),
    "srt",
)
WEBM = Container(
    "WebM", "webm", ("vp9", "av1"), ("opus", "vorbis"), "libopus", ("webvtt",), "webvtt"
)
GIF = Container("GIF", "gif", ("gif",))
FOLDER = Container("a folder of frames", "image2", ("png",))
BY_EXTENSION = {".mp4": MP4, ".m4v": MP4, ".mov": MOV, ".mkv": MKV, ".webm": WEBM, ".gif": GIF}


def choose_container(target: Path) -> Container:
    if target.is_dir() or not target.suffix:
        return FOLDER
    if container := BY_EXTENSION.get(target.suffix.lower()):
        return container
    raise StylekitError(
        f"{target}: cannot write {target.suffix} video; use {', '.join(BY_EXTENSION)}, "
        "or a name with no extension for numbered frames"
    )


def choose_codec(
    target: Path, container: Container, options: VideoOptions, width: int, height: int
) -> Codec:
    name = (options.codec or container.codecs[0]).lower()
    name = _ALIASES.get(name, name)
    if name not in container.codecs:
        raise StylekitError(
            f"{target}: {container.name} cannot hold --codec {options.codec}; "
            f"choose from {', '.join(container.codecs)}"
        )
    codec = CODECS[name]
    if options.crf is not None:
        if codec.crf is None:
            raise StylekitError(f"{target}: --crf does not apply to {name}")
        if not 0 <= options.crf <= codec.max_crf:
            raise StylekitError(f"{target}: --crf for {name} is from 0 to {codec.max_crf}")
        codec = replace(codec, crf=options.crf)
    if name == "h265" and (width % 2 or height % 2):  # H.265 in 4:2:0 has no odd sizes
        return replace(codec, pixel_format="yuv444p", needs_even_size=False)
    if options.hardware and name == "h264" and options.codec is None and options.crf is None:
        # ffmpeg lists these encoders whether or not the machine has them.
        blank = f"color=size={width + width % 2}x{height + height % 2},format=yuv420p"
        for encoder in _HARDWARE_H264:
            if succeeds(["-f", "lavfi", "-i", blank, "-frames", "2", "-c:v", *encoder.split()]):
                return replace(codec, arguments=encoder, crf=None)
    return codec
