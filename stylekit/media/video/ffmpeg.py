"""Running the bundled ffmpeg so that it never outlives its use."""

import io
import re
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

from imageio_ffmpeg import get_ffmpeg_exe

from stylekit.errors import StylekitError

# Plain video files only. Playlists and scripts (HLS, DASH, concat, SDP) would open other things.
DEMUXERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,nut,rm,dv,wtv,ivf,yuv4mpegpipe,"
    "h264,hevc,m4v,obu,gif,apng,webp_anim"
)
_ERROR = re.compile(r"(?:\[[^]]* @ \w+\] )*\[(?:error|fatal)\] (?!Parsed 'usable only')(.+)")
_LOG_LINES = 20_000


def file_url(path: Path) -> str:
    """The form of a name that ffmpeg cannot take for an option or a protocol."""
    return f"file:{path.absolute()}"


def source_input(path: Path) -> list[str]:
    return ["-protocol_whitelist", "file", "-format_whitelist", DEMUXERS, "-i", file_url(path)]


class Ffmpeg:
    """One process with all three pipes. Leaving the `with` block ends it.

    `on_line` sees each line of standard error, then "" at the end. It returns True to keep the
    line out of the log.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        *,
        folder: Path | None = None,
        level: str = "error",
        on_line: Callable[[str], bool] = lambda line: False,
    ) -> None:
        quiet = ["-hide_banner", "-nostdin", "-nostats", "-y", "-loglevel", f"repeat+level+{level}"]
        try:
            self._process = subprocess.Popen(
                [get_ffmpeg_exe(), *quiet, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                pipesize=1 << 20,
            )
        except (OSError, RuntimeError) as error:
            raise StylekitError(f"ffmpeg cannot be started: {error}") from error
        self.input = cast(io.BufferedWriter, self._process.stdin)
        self.output = cast(io.BufferedReader, self._process.stdout)
        self.log: list[str] = []
        self._listener = threading.Thread(target=self._listen, args=[on_line], daemon=True)
        self._listener.start()

    def _listen(self, on_line: Callable[[str], bool]) -> None:
        with cast(io.BufferedReader, self._process.stderr) as stream:
            for raw in stream:
                line = raw.decode(errors="replace").rstrip()
                if line and not on_line(line) and len(self.log) < _LOG_LINES:
                    self.log.append(line)
        on_line("")

    @property
    def errors(self) -> list[str]:
        return [match[1] for line in self.log if (match := _ERROR.match(line))]

    def finish(self) -> str | None:
        """Close the input and wait. Returns the cause if ffmpeg failed."""
        with suppress(OSError):  # it has died, and its log says why
            self.input.close()
        status = self._process.wait()
        self._listener.join()
        if status == 0:
            return None
        return next(iter(self.errors), f"ffmpeg was stopped (status {status})").rstrip(".")

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self.finish()
        self.output.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def succeeds(arguments: Sequence[str]) -> bool:
    """Whether a trial run works with its result thrown away."""
    with Ffmpeg([*arguments, "-f", "null", "-"]) as ffmpeg:
        return ffmpeg.finish() is None
