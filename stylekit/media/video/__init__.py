"""Video files and numbered frames to and from arrays, streamed through ffmpeg."""

from stylekit.media.video.clip import Clip, Frame
from stylekit.media.video.decode import read_frames
from stylekit.media.video.options import VideoOptions
from stylekit.media.video.probing import is_video, probe
from stylekit.media.video.render import FramePainter, render_video
from stylekit.media.video.target import check_target, default_target

__all__ = [
    "Clip",
    "Frame",
    "FramePainter",
    "VideoOptions",
    "check_target",
    "default_target",
    "is_video",
    "probe",
    "read_frames",
    "render_video",
]
