"""Picture files to and from upright sRGB arrays."""

from stylekit.media.pictures.decode import from_pil
from stylekit.media.pictures.find import find_pictures
from stylekit.media.pictures.opening import check_picture
from stylekit.media.pictures.picture import Picture
from stylekit.media.pictures.read import read_picture, read_pixels

__all__ = ["Picture", "check_picture", "find_pictures", "from_pil", "read_picture", "read_pixels"]
