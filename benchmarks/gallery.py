"""Makes the pictures in docs/images from the examples and the shipped weights."""

import cv2
import numpy as np
from PIL import Image

from benchmarks.common import ROOT, SHARED
from stylekit import Stylizer, catalog
from stylekit.metrics.scoring import read_opaque
from stylekit.render.renderer import PAINTING_AREA
from stylekit.render.sheet import contact_sheet
from stylekit.resizing import resize, size_of, with_area, within

ASTRONAUT, COFFEE, ROCKET = (
    read_opaque(ROOT / "examples" / f"{name}.jpg") for name in ("astronaut", "coffee", "rocket")
)


def save(name: str, pictures: dict[str, np.ndarray], columns: int = 3, side: int = 512) -> None:
    small = {label: resize(p, within(size_of(p), side)) for label, p in pictures.items()}
    path = ROOT / "docs" / "images" / f"{name}.jpg"
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(contact_sheet(small, min(columns, len(small)))).save(path, quality=84)


def main() -> None:
    gallery = {name: Stylizer(name, stroke_size=1.3)(ASTRONAUT) for name in catalog.STYLES}
    graded = Stylizer(COFFEE, photo=True)(ASTRONAUT)
    save("gallery", {"original": ASTRONAUT} | gallery | {"--photo": graded}, 4, 400)
    paintings = ("udnie", "the-kiss", "glacier-woodcut", "the-scream")
    paths = [SHARED / "data" / "eval" / "styles" / f"{name}.jpg" for name in paintings]
    save("any-style", {f"-s {path.name}": Stylizer(path)(COFFEE) for path in paths}, 2, 600)
    save(
        "photo", {"photo": ROCKET, "look": COFFEE, "result": Stylizer(COFFEE, True)(ROCKET)}, 3, 450
    )
    save("strength", {str(s): Stylizer(strength=s)(COFFEE) for s in (0.3, 0.6, 1)})
    kept = {"default": Stylizer()(COFFEE), "--keep-color": Stylizer(keep_color=True)(COFFEE)}
    save("keep-color", kept)
    save("stroke-size", {str(s): Stylizer(stroke_size=s)(COFFEE) for s in (0.5, 1, 2)})
    mask = cv2.circle(np.full_like(ASTRONAUT, 255), (225, 125), 105, (0, 0, 0), -1)
    mask = cv2.GaussianBlur(mask, (0, 0), 14)
    save("mask", {"mask": mask, "result": Stylizer(mask=mask)(ASTRONAUT)}, side=400)
    styles = (["starry-night"], ["starry-night", "the-scream"], ["the-scream"])
    save("blend", {" + ".join(style): Stylizer(style)(COFFEE) for style in styles})
    paint, large, part = (
        Stylizer("great-wave"),
        resize(COFFEE, (6000, 4000)),
        np.s_[1500:2000, 1400:2100],
    )
    plain = resize(paint(resize(large, with_area((6000, 4000), PAINTING_AREA))), (6000, 4000))
    save("print", {"bicubic": plain[part], "stylekit": paint(large)[part]}, side=700)


if __name__ == "__main__":
    main()
