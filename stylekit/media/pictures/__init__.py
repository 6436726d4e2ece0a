"""Picture files to and from upright sRGB arrays."""

from stylekit.media.pictures.decode import from_pil
from stylekit.media.pictures.find import find_pictures
from stylekit.media.pictures.opening import check_picture, count_pixels
from stylekit.media.pictures.picture import Picture
from stylekit.media.pictures.read import read_picture, read_pixels
from stylekit.media.pictures.stamp import read_stamp
from stylekit.media.pictures.write import check_holds, output_format, write_picture

__all__ = [
    "Picture",
    "check_holds",
    "check_picture",
    "count_pixels",
    "find_pictures",
    "from_pil",
    "output_format",
    "read_picture",
    "read_pixels",
    "read_stamp",
    "write_picture",
]
